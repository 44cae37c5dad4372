const byId = (id) => document.getElementById(id);
const TEXTS = ["request", "response", "evidence", "expected"];
let scored = null; // the last record, and what the judge was shown for it
let latest = 0; // an answer to an earlier request must not overwrite a later one's
let scoring = null; // while the judge is at work: what cancels the call

function addCriterion(criterion) {
  const box = byId("criterion").content.firstElementChild.cloneNode(true);
  const anchors = Object.entries(criterion.anchors ?? {})
    .sort(([one], [other]) => one - other)
    .map(([at, text]) => `${+at} = ${text}`);
  for (const field of box.querySelectorAll("[name]")) {
    field.value = field.name === "anchors" ? anchors.join("\n") : (criterion[field.name] ?? "");
  }
  box.querySelector("button").onclick = () => {
    box.remove();
    byId("add").focus();
    renumber();
    refresh();
  };
  byId("criteria").append(box);
  renumber();
  return box;
}

function renumber() {
  [...byId("criteria").children].forEach((box, at) => {
    box.querySelector("legend").textContent = `Criterion ${at + 1}`;
    box.querySelector("button").ariaLabel = `Remove criterion ${at + 1}`;
  });
}

function readAnchors(text, number) {
  const anchors = {};
  for (const line of text.split("\n").filter((line) => line.trim())) {
    const [, score, meaning] = line.match(/^\s*(-?[\d.,]+)\s*[=:]\s*(.*)/) ?? [];
    if (!score) throw new Error(`Criterion ${number}: write each anchor as in 10 = Courteous.`);
    if (score in anchors) throw new Error(`Criterion ${number}: two anchors for ${score}.`);
    anchors[score] = meaning.trim();
  }
  return anchors;
}

function readForm() {
  const criteria = [...byId("criteria").children].map((box, at) => {
    const fields = [...box.querySelectorAll("[name]")].map((f) => [f.name, f.value.trim()]);
    const criterion = Object.fromEntries(fields);
    if (!criterion.weight) throw new Error(`Criterion ${at + 1}: the weight is empty.`);
    return { ...criterion, anchors: readAnchors(criterion.anchors, at + 1) };
  });
  const threshold = byId("threshold").value.trim();
  if (!threshold) throw new Error("The pass threshold is empty. Give one from 0 to 10.");
  const texts = Object.fromEntries(TEXTS.map((name) => [name, byId(name).value.trim()]));
  return { ...texts, rubric: { criteria, threshold } };
}

function shownToJudge(form) {
  const criteria = form.rubric.criteria.map((c) => [c.name, c.description, c.anchors]);
  return JSON.stringify([TEXTS.map((name) => form[name]), criteria]);
}

async function post(path, body, signal) {
  const headers = { "content-type": "application/json", "x-judgelab-token": opening.token };
  const sent = fetch(path, { method: "POST", headers, body: JSON.stringify(body), signal });
  const response = await sent.catch(() =>
    Promise.reject(new Error("The server does not answer. Is judgelab serve running?")),
  );
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

function clear(message, status = "") {
  byId("message").textContent = message;
  byId("verdict").textContent = status;
  byId("verdict").className = "";
  byId("result").hidden = true;
}

function draw({ result, rubric }) {
  const hasScore = result.score !== null;
  const word = result.passed ? "Passed" : "Failed";
  const lacks = result.reply_outcome === "answered" ? "unreadable reply" : result.reply_outcome;
  // Rounded, a score just short of the threshold would seem to reach it.
  const rounded = +result.score?.toFixed(2);
  const crosses = rounded >= rubric.threshold !== result.score >= rubric.threshold;
  clear("", hasScore ? `${word}: ${crosses ? result.score : rounded} of 10` : `No score: ${lacks}`);
  byId("verdict").className = result.outcome;
  const critical = `Below the floor, whatever the average: ${result.critical_failures.join(", ")}.`;
  const why = result.critical_failures.length ? critical : `The threshold is ${rubric.threshold}.`;
  byId("why").textContent = hasScore ? why : `Cause: ${result.cause}.`;
  byId("table").hidden = !hasScore;
  byId("scores").replaceChildren();
  for (const { name, weight, floor } of hasScore ? rubric.criteria : []) {
    const row = byId("scores").insertRow();
    row.className = result.critical_failures.includes(name) ? "failed" : "";
    [name, result.criterion_scores[name], weight, floor ?? "none"].forEach((value, at) => {
      Object.assign(row.insertCell(), { textContent: value, className: at ? "number" : "" });
    });
  }
  byId("reasoning").textContent = result.reasoning && `The judge's reason: ${result.reasoning}`;
  byId("reply").textContent = result.reply;
  byId("result").hidden = false;
}

async function refresh() {
  const turn = ++latest;
  if (scoring) return;
  if (!scored) return clear("");
  try {
    const form = readForm();
    if (shownToJudge(form) !== scored.shown) {
      return clear("", "Changed. Press Score.");
    }
    const { record } = scored;
    if (record.result.score !== null) {
      const scores = record.result.criterion_scores;
      const fresh = await post("/reweigh", { rubric: form.rubric, scores });
      if (turn !== latest) return;
      record.rubric = fresh.rubric;
      Object.assign(record.result, fresh.result);
    }
    draw(record);
  } catch (error) {
    if (turn === latest) clear(error.message);
  }
}

// Shows the seconds and Cancel, and returns what takes them away.
function startClock() {
  const started = Date.now();
  const tick = () => (byId("clock").textContent = `${Math.round((Date.now() - started) / 1000)} s`);
  const ticking = setInterval(tick, 1000);
  tick();
  byId("waiting").hidden = !opening.live;
  return () => {
    clearInterval(ticking);
    if (document.activeElement === byId("cancel")) byId("score").focus();
    byId("waiting").hidden = true;
  };
}

async function score(again = false) {
  if (scoring) return;
  const turn = ++latest;
  scoring = new AbortController();
  const stopClock = startClock();
  try {
    const form = readForm();
    clear("", "Scoring…");
    const record = await post("/score", { ...form, again }, scoring.signal);
    scored = { record, shown: shownToJudge(form) };
  } catch (error) {
    return scoring.signal.aborted ? clear("", "Cancelled.") : clear(error.message);
  } finally {
    scoring = null;
    stopClock();
  }
  return turn === latest ? draw(scored.record) : refresh();
}

async function readUpload(file) {
  if (!/\.(txt|md|markdown|json)$/i.test(file.name)) throw new Error("is not .txt, .md or .json");
  const tooLong = new Error(`is over the limit of ${opening.limit.toLocaleString("en")} characters`);
  if (file.size > 4 * opening.limit) throw tooLong;
  let text;
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
  } catch {
    throw new Error("is not UTF-8 text. Save it again as UTF-8");
  }
  if ([...text].length > opening.limit) throw tooLong;
  if (!text.trim()) throw new Error("is empty");
  return text;
}

byId("upload").onchange = async ({ target }) => {
  const [file] = target.files;
  if (!file) return;
  try {
    byId("response").value = await readUpload(file);
    byId("response").dispatchEvent(new Event("input", { bubbles: true }));
  } catch (error) {
    latest++;
    byId("message").textContent = `${file.name} ${error.message}.`;
    byId("message").scrollIntoView({ block: "nearest" });
  }
  target.value = ""; // so that the same file, once mended, can be chosen again
};

// An arrow key can choose the next example before this one's score has come.
async function scoreExample() {
  const chosen = byId("example").value;
  if (scoring) return void latest++;
  await score();
  if (![chosen, ""].includes(byId("example").value)) scoreExample();
}

let ownText = {}; // kept while an example is on show
byId("example").onchange = ({ target }) => {
  const example = opening.examples.find(({ id }) => id === target.value);
  for (const name of TEXTS) byId(name).value = (example ?? ownText)[name] ?? "";
  return example && !opening.live ? scoreExample() : refresh();
};
byId("form").oninput = ({ target }) => {
  if (TEXTS.includes(target.id)) {
    byId("example").value = "";
    ownText = Object.fromEntries(TEXTS.map((name) => [name, byId(name).value]));
  }
  if (!["example", "upload"].includes(target.id)) refresh();
};
byId("form").onsubmit = async (event) => {
  event.preventDefault();
  await score();
  byId("side").scrollIntoView({ block: "nearest" });
};
byId("cancel").onclick = () => scoring?.abort();
byId("again").onclick = () => {
  byId("score").focus(); // this button is about to be hidden
  score(true);
};
byId("add").onclick = () => {
  addCriterion({ weight: 1 }).querySelector("input").focus();
  refresh();
};
byId("download").onclick = () => {
  const file = new Blob([JSON.stringify(scored.record, null, 2)], { type: "application/json" });
  const link = document.createElement("a");
  Object.assign(link, { href: URL.createObjectURL(file), download: "score.json" }).click();
  URL.revokeObjectURL(link.href);
};

for (const { id, request } of opening.examples) byId("example").add(new Option(`${id}: ${request}`, id));
opening.rubric.criteria.forEach(addCriterion);
byId("threshold").value = opening.rubric.threshold;
