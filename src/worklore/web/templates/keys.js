// The inbox by keyboard. Every page works without this.
const items = [...document.querySelectorAll(".item")];
const current = () => document.activeElement.closest(".item");
if (items.length) (items.find((item) => `#${item.id}` === location.hash) || items[0]).focus();
addEventListener("keydown", (event) => {
  if (!items.length || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const step = { j: 1, k: -1 }[event.key];
  if (step) items[items.indexOf(current()) + step]?.focus();
  else [...(current()?.querySelectorAll("[data-key]") || [])].find((button) => button.dataset.key === event.key)?.click();
});
