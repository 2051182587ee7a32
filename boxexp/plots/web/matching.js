// Which nodes a typed text finds, best first. This scans the names, since an index of words such as MiniSearch's finds
// nothing inside a word: not the food in Seafood, nor a word in a Chinese label.

const UNACCENTED = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", ı: "i", ς: "σ" };  // NFKD leaves them
const NAMESPACE = /^(\w+:\/\/\S*[/#]|urn:\S*:|[\w.-]+:)(?=\S+$)/;  // of an IRI, or the GO: of GO:0008150

// The words of a text with a space between them, and no case, accents or punctuation.
const folded = text => text.replace(/['‘’ʼ´`\u00ad]/g, "")
  .normalize("NFKD").toLowerCase().replace(/\p{Mn}/gu, "")
  .replace(/[ßæœøłđðıς]/g, letter => UNACCENTED[letter])
  .replaceAll(" & ", " and ")
  .replace(/[^\p{L}\p{N}\p{M}]+/gu, " ")
  .trim();

// "And" is optional, unless it is the only word.
const wordsOf = line => line === "and" ? [line] : line.split(" ").filter(word => word && word !== "and");

// Of two names that match equally well, the one of the earlier kind wins.
const [LABEL, CODE, OTHER_LABEL, SYNONYM] = d3.range(4);

class Name {
  // `shown` is how a match presents it.
  constructor(text, kind, shown = text) {
    this.text = text;
    this.kind = kind;
    this.shown = shown;
    this.line = folded(text);
    // Many ids have the same namespace or sense number, so that part of one finds nothing by itself.
    this.shared = kind === CODE ? folded(NAMESPACE.exec(text)?.[0] ?? SYNSET.exec(text)?.[2] ?? "") : "";
  }

  // An id is also known by what follows its namespace.
  static ofId(id) {
    const whole = new Name(id, CODE), end = id.replace(NAMESPACE, "");
    return end === id ? [whole] : [whole, new Name(end, CODE, id)];
  }

  static ofNode(node) {
    const { codes, merged, translations, synonyms } = otherNamesOf(node);
    return [
      new Name(labelOf(node), LABEL),
      ...[data.names[node], ...codes].flatMap(Name.ofId),
      ...merged.map(text => new Name(text, OTHER_LABEL)),
      ...translations.map(([language, text]) => new Name(text, OTHER_LABEL, withLanguage(text, language))),
      ...synonyms.map(text => new Name(text, SYNONYM)),
    ];
  }
}

// A word, and what could be its English plurals and singulars.
function formsOf(word) {
  const forms = new Set([word]);
  for (const [plural, singular] of data.plurals) {
    for (const [ending, other] of [[plural, singular], [singular, plural]]) {
      const stem = word.slice(0, word.length - ending.length);
      const isLongEnough = stem.length > 1 || plural.length > 2;  // or "is" would be the plural of "i"
      const canBePlural = isLongEnough && !(stem + plural).endsWith("ss");
      if (word.endsWith(ending) && canBePlural) forms.add(stem + other);
    }
  }
  return [...forms];
}

// Patterns for a typed word. A name may have spaces where the word has none: tshirts is T-Shirts.
const spaced = word => [...word].join(" ?");
const anyForm = word => `(?:${formsOf(word).map(spaced).join("|")})`;
const asWhole = word => `(?:^| )${anyForm(word)}(?: |$)`;
const asStart = word => `${asWhole(word)}|(?:^| )${spaced(word)}`;

// One or two Latin letters are inside most names, so they count there only after the word before: wi-fi is WiFi.
function asPart(word, place, words) {
  if (!/^[a-z]{1,2}$/.test(word)) return `${asStart(word)}|${word}`;
  return place ? `${asStart(word)}|${words[place - 1]}${word}` : asStart(word);
}

class Query {
  constructor(typed) {
    this.text = typed.trim();
    this.lowerCase = this.text.toLowerCase();
    this.line = folded(typed);
    this.words = wordsOf(folded(typed.replace(/(?<=\d)[.,-](?=\d)/g, "")));  // the parts of 1.2 keep their order
    const forEachWord = pattern => this.words.map(pattern).map(source => new RegExp(source));
    [this.wholes, this.starts, this.parts] = [asWhole, asStart, asPart].map(forEachWord);
    this.entire = new RegExp(`^${this.words.map(anyForm).join(" ?(?:and )?")}$`);
  }

  // Whether a line has every word whole, or at least as the start of a word, or at least inside one.
  hasWholes = line => this.wholes.every(whole => whole.test(line));
  hasStarts = line => this.starts.every(start => start.test(line));
  hasParts = line => this.parts.every(part => part.test(line));

  // Whether a line differs only in plurals, spaces, "and" or the order of its words.
  isAlike(line) {
    return this.entire.test(line) || (this.hasWholes(line) && wordsOf(line).length === this.words.length);
  }

  // The name that matches best and its rank, if any name has all the words.
  bestOf(names) {
    const isMatch = ({ line, shared }) => this.hasParts(line) && !(shared && this.hasParts(shared));
    const ranked = names.filter(isMatch).map(name => ({ name, rank: RANKS.findIndex(test => test(this, name)) }));
    return d3.least(ranked, byRank);
  }
}

// The first test that a name passes is its rank. These are for a text that is the whole name...
const WHOLE_RANKS = [
  (query, { kind, shown }) => kind === CODE && shown === query.text,
  (query, { text }) => text.toLowerCase() === query.lowerCase,
  (query, { line }) => line === query.line,
  (query, { line }) => query.isAlike(line),
];
// ...and these for a part of it. A part of a path or an id says least about a node.
const RANKS = [
  ...WHOLE_RANKS,
  (query, { line, kind }) => kind === LABEL && query.hasWholes(line),
  (query, { line, kind }) => kind === LABEL && query.hasStarts(line),
  (query, { line, kind }) => kind !== CODE && query.hasWholes(line),
  (query, { line, kind }) => kind !== CODE && query.hasStarts(line),
  (query, { kind }) => kind !== CODE,
  (query, { line }) => query.hasWholes(line),
  (query, { line }) => query.hasStarts(line),
  () => true,
];
const byRank = (a, b) => a.rank - b.rank || a.name.kind - b.name.kind;
const isWhole = match => match?.rank < WHOLE_RANKS.length;

// Both are filled by searching, so that the page opens sooner.
const linesByNode = new Array(data.kept), namesByNode = new Array(data.kept);

// All of a node's names on one line, which rules most nodes out quickly.
function lineOf(node) {
  const texts = () => [data.labels[node], data.names[node], ...Object.values(otherNamesOf(node))];
  return linesByNode[node] ??= folded(texts().join(" "));
}

const namesOf = node => namesByNode[node] ??= Name.ofNode(node);

function matchOf(query, node) {
  if (!query.words.length) {  // signs alone, such as % or an emoji
    const hasSigns = ({ text, kind }) => kind === CODE ? text === query.text : text.includes(query.text);
    const name = namesOf(node).find(hasSigns);
    return name && { name, rank: name.text === query.text ? 0 : RANKS.length };
  }
  if (!query.hasParts(lineOf(node))) return;
  return query.bestOf(namesOf(node)) ?? spreadMatch(query, namesOf(node));
}

// The words may come from several names, as when a code is pasted with its label.
function spreadMatch(query, names) {
  const sources = query.wholes.map(whole => names.find(({ line }) => whole.test(line)));
  if (sources.includes(undefined) || new Set(sources).size < 2) return;
  const others = new Set(sources.filter(({ kind }) => kind !== LABEL).map(({ shown }) => shown));
  return { name: { ...names[0], shown: [...others].join(", ") }, rank: RANKS.length };
}

// A match has a `node`, the `name` that matched and a `rank`. Among equals, more descendants come first.
function matchesFor(typed) {
  const query = new Query(typed), matches = [];
  for (let node = 0; node < data.kept; node++) {
    const match = matchOf(query, node);
    if (match) matches.push({ node, name: match.name, rank: match.rank });
  }
  const byText = ({ name: a }, { name: b }) => a.text.length - b.text.length || d3.ascending(a.line, b.line);
  matches.sort((a, b) => byRank(a, b) || sizeOf(b.node) - sizeOf(a.node) || byText(a, b));
  // The senses of a WordNet word stay together, in their own order.
  const namesakes = d3.group(matches, ({ rank, name }) => `${rank} ${name.text}`);
  const senseOf = ({ node }) => SYNSET.exec(data.names[node])?.[2] ?? "";
  return [...namesakes.values()].flatMap(group => group.length > 1 ? d3.sort(group, senseOf) : group);
}

// The node that has this text for a whole name, or null.
function nodeCalled(text) {
  const node = data.names.indexOf(text);
  if (node >= 0) return isKept(node) ? node : null;
  const [best] = matchesFor(text);
  return isWhole(best) ? best.node : null;
}

function whyNoMatch(typed) {
  const query = new Query(typed);
  const isMeant = term => query.words.length && isWhole(query.bestOf(Name.ofId(term)));
  const obsolete = Object.keys(data.obsolete).find(isMeant);
  if (obsolete) {
    const successors = data.obsolete[obsolete].join(" and ");
    return successors ? `“${obsolete}” is obsolete. It is replaced by ${successors}.` : `“${obsolete}” is obsolete.`;
  }
  const isMissing = word => {
    const alone = new Query(word);
    return !d3.range(data.kept).some(node => matchOf(alone, node));
  };
  const missing = query.words.length > 1 ? query.words.find(isMissing) : query.text;
  const reason = missing ? `No node has “${missing}” in any of its names.` : "No node has all of those words.";
  return data.whole ? reason : `${reason} This page has only ${withCommas(data.kept)} of the model's nodes.`;
}
