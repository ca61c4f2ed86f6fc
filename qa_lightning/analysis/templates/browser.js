// The question browser. Text from the data enters the page only as text nodes, never as HTML.
const PAGE = 20; // questions drawn at a time
const MARGIN = 250; // characters kept on each side of a mark before the passage folds

const byId = (id) => document.getElementById(id);
const { systems, classes, passages, questions } = JSON.parse(byId("data").textContent);
const form = byId("filters");
let matches = [];

for (const passage of passages) passage.searched = `${passage.title}\n${passage.text}`.toLowerCase();
for (const question of questions) {
  question.answers = question.answers.map(([text, outcome, f1, span]) => ({ text, outcome, f1, span }));
  const predictions = question.answers.map((answer) => answer.text);
  question.searched = [question.id, question.text, ...question.golds, ...predictions].join("\n").toLowerCase();
}

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

function folded(characters, keepStart, keepEnd) {
  const text = (start, end) => characters.slice(start, end).join("");
  const end = characters.length - keepEnd;
  if (end - keepStart < 2 * MARGIN) return [text(0)];
  const button = element("button", "fold", "…");
  button.ariaLabel = button.title = "Show the rest of the passage";
  button.onclick = () => button.replaceWith(text(keepStart, end));
  return [text(0, keepStart), button, text(end)];
}

function markedPassage(question, system) {
  // Offsets count code points, whereas string indices would count an emoji twice.
  const characters = Array.from(passages[question.passage].text);
  const { span } = question.answers[system];
  const marks = Object.entries({ gold: question.spans, predicted: span ? [span] : [] });
  const cuts = [...new Set([0, ...question.spans.flat(), ...(span ?? []), characters.length])].sort((a, b) => a - b);
  return cuts.slice(1).flatMap((end, index) => {
    const start = cuts[index];
    const piece = characters.slice(start, end);
    const kinds = marks.filter(([, spans]) => spans.some(([from, to]) => from <= start && end <= to));
    if (kinds.length) return element("mark", kinds.map(([kind]) => kind).join(" "), piece.join(""));
    if (cuts.length === 2) return folded(piece, 4 * MARGIN, 0);
    return folded(piece, start ? MARGIN : 0, end < characters.length ? MARGIN : 0);
  });
}

function answerRow(tag, label, texts, ...rest) {
  return element(tag, "answer", element("small", "", label), element("span", "texts", ...texts), ...rest);
}

function card(question, marked) {
  const passage = element("p", "passage", ...markedPassage(question, marked));
  passage.dir = "auto";
  const golds = question.golds.map((text) => element("bdi", "", text));
  const rows = question.answers.map(({ text, outcome, f1 }, system) => {
    const several = systems.length > 1;
    const row = answerRow(
      several ? "button" : "div",
      several ? systems[system] : "Predicted",
      [text ? element("bdi", "", text) : element("em", "", text === null ? "no prediction" : "no answer")],
      element("small", `key ${outcome}`, `${classes[outcome]}, F1 ${f1}`),
    );
    if (several) {
      row.ariaPressed = system === marked;
      row.onclick = () => {
        passage.replaceChildren(...markedPassage(question, system));
        for (const other of rows) other.ariaPressed = other === row;
      };
    }
    return row;
  });
  const about = [passages[question.passage].title, question.type.replace("_", " "), question.id];
  return element(
    "article",
    "card",
    element("small", "", about.filter(Boolean).join(" · ")),
    element("h3", "", element("bdi", "", question.text)),
    passage,
    answerRow("div", "Gold", golds.length ? golds : [element("em", "", "unanswerable")]),
    ...rows,
  );
}

function showMore() {
  const list = byId("questions");
  const next = matches.slice(list.childElementCount, list.childElementCount + PAGE);
  list.append(...next.map((question) => card(question, Number(form.elements.system.value))));
  byId("more").hidden = list.childElementCount === matches.length;
}

function filter() {
  const { text, type, outcome, system, right } = Object.fromEntries(new FormData(form));
  const wanted = text.trim().toLowerCase();
  const inPassage = passages.map((passage) => passage.searched.includes(wanted));
  const fits = (found) => (outcome === "wrong" ? found !== "exact" : found === outcome);
  matches = questions.filter(
    (question) =>
      (!type || question.type === type) &&
      (!outcome || fits(question.answers[system].outcome)) &&
      (!right || question.answers[right].outcome === "exact") &&
      (inPassage[question.passage] || question.searched.includes(wanted)),
  );
  byId("count").textContent = `${matches.length.toLocaleString("en")} of ${questions.length.toLocaleString("en")} questions`;
  byId("questions").replaceChildren();
  showMore();
}

// A link into the browser carries its filters as data attributes.
for (const link of document.querySelectorAll('main a[href="#browser"]')) {
  link.onclick = () => {
    form.reset();
    for (const [name, value] of Object.entries(link.dataset)) form.elements[name].value = value;
    filter();
  };
}
form.oninput = filter;
form.onsubmit = (event) => event.preventDefault();
byId("more").onclick = showMore;
filter();
