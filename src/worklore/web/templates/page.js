// The inbox by keyboard, and guards against an answer by accident. Every page works without this.
const SETTLING = 800; // milliseconds after an answer, in which the second half of a double press may still arrive
const items = [...document.querySelectorAll(".item")];
const notice = document.getElementById("notice");
let isSending = false;
let isSettling = "settling" in document.body.dataset;

if (isSettling) {
  const buttons = [...document.querySelectorAll("form[method=post] button:not([hidden])")];
  buttons.forEach((button) => (button.disabled = true));
  setTimeout(() => {
    buttons.forEach((button) => (button.disabled = false));
    isSettling = false;
    delete document.body.dataset.settling;
  }, SETTLING);
}

// What was typed into other forms than the one that is sent comes back on the next page, if that has them.
const typedInto = "form[method=post] :is(input:not([type=hidden], [type=password]), textarea, select)";
const keyOf = (field) => `${field.form.elements.which?.value} ${field.name} ${field.type === "checkbox" ? field.value : ""}`;
const valueOf = (field) => (field.type === "checkbox" ? "checked" : "value");
const edited = new Set();
addEventListener("input", (event) => event.target.matches(typedInto) && edited.add(event.target));

function setAside(sent) {
  const others = sent.matches(".who") ? [] : [...edited].filter((field) => field.form !== sent);
  const typed = others.map((field) => [keyOf(field), field[valueOf(field)]]);
  if (typed.length) sessionStorage.typed = JSON.stringify(typed);
}

function takeBack() {
  if (document.querySelector("[action='/sign-in']")) return;
  const values = new Map(JSON.parse(sessionStorage.typed || "[]"));
  sessionStorage.removeItem("typed");
  for (const field of document.querySelectorAll(typedInto)) {
    if (!values.has(keyOf(field))) continue;
    field[valueOf(field)] = values.get(keyOf(field));
    edited.add(field);
    field.closest("details")?.setAttribute("open", "");
  }
}

addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  if (isSending || isSettling) return event.preventDefault();
  isSending = true;
  setTimeout(() => (isSending = false), 10_000); // in case the person has stopped the page from loading
  setAside(form);
  const next = form.elements.next;
  if (next && !next.value.includes("#")) next.value += location.hash;
});

addEventListener("pageshow", () => {
  isSending = false;
  takeBack();
  const wrong = document.querySelector("[aria-invalid], form .error");
  const opened = document.getElementById("passage") || document.querySelector(".turn[aria-current]");
  const restored = [...document.querySelectorAll("[data-subject]")].map(rowOf).find(Boolean);
  if (wrong) {
    wrong.scrollIntoView({ block: "center" });
    wrong.focus({ preventScroll: true });
  } else if (restored) {
    restored.tabIndex = -1;
    notice.scrollIntoView({ block: "nearest" });
    restored.focus({ preventScroll: true });
    (restored.querySelector("h3") || restored).scrollIntoView({ block: "nearest" });
  } else if (opened && !notice && ["", "#passage"].includes(location.hash)) {
    opened.scrollIntoView({ block: opened.id === "passage" ? "center" : "start" });
  } else if (items.length && document.activeElement.closest(".item") === null) {
    const following = notice && items.find((item) => notice.compareDocumentPosition(item) & Node.DOCUMENT_POSITION_FOLLOWING);
    const named = items.find((item) => `#${item.id}` === location.hash);
    (following || named || (notice ? items.at(-1) : items[0])).focus({ preventScroll: true });
  }
});

function rowOf({ dataset }) {
  const id = CSS.escape(dataset.subject);
  return document.querySelector(`.item#${id}, form[action$="/${id}"], a[href^="/show?ref=${id}&"]`)?.closest(".item, li, tr");
}

function isInView(item) {
  const title = item.querySelector("h3").getBoundingClientRect();
  return title.top >= 0 && title.bottom <= innerHeight;
}

function press(control) {
  if (control.tagName !== "SUMMARY") return control.click();
  control.parentElement.open = true;
  control.parentElement.querySelector("input:not([type=hidden]), textarea").focus();
}

addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.isComposing && event.target.matches(".item details input")) {
    event.preventDefault();
    return event.target.closest("details").querySelector("button").click(); // and not the item's first answer
  }
  const isTyping = event.target.matches("input, textarea, select");
  if (!items.length || isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const current = document.activeElement.closest(".item");
  const step = { j: 1, k: -1 }[event.key];
  if (step) return (current ? items[items.indexOf(current) + step] : items.find(isInView))?.focus();
  const controls = [...(current?.querySelectorAll("[data-key]") || [])];
  const control = controls.find((each) => each.dataset.key === event.key);
  if (!control) return;
  event.preventDefault();
  if (isInView(current)) press(control);
  else current.scrollIntoView(); // show which item the key would answer, and answer nothing
});
