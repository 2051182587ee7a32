"""English plurals, by which two spellings of a name are taken for one."""

_RULES = """s: ies:y ses:s xes:x zes:z zzes:z ches:ch shes:sh oes:o ies:i ves:f ves:fe ses:sis xes:xis ices:ex ices:ix
    ae:a i:us a:um ata:a ena:enon ria:rion era:us ora:us eaux:eau
    men:man children:child people:person feet:foot teeth:tooth geese:goose mice:mouse lice:louse oxen:ox"""
# The ending of a plural and of its singular, the likeliest first.
PLURAL_ENDINGS = [rule.split(":") for rule in _RULES.split()]
