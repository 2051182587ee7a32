"""Each format lists its terms and links as an `Ontology`, which `add_ontology` makes a hierarchy."""
