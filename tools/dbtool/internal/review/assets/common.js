// What the list and the comparison share. Text enters the page only as text nodes.

export const find = selector => document.querySelector(selector);

// element makes one. Its children are elements or strings, and empty ones are left out.
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export const button = (label, onclick) => element("button", {type: "button", onclick}, label);

export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

export function size(bytes) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  const scaled = bytes / 1024 ** power;
  return `${scaled.toFixed(power > 0 && scaled < 10 ? 1 : 0)} ${units[power]}`;
}

// ask fetches JSON from dbtool, and posts the body if there is one.
export async function ask(path, body) {
  let response;
  try {
    response = await fetch(path, body && {method: "POST", body: JSON.stringify(body)});
  } catch {
    throw new Error("dbtool does not answer. Has it been stopped?");
  }
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

const holdings = new Map();

// describe returns the lines that say what a file is, and a function that adds what it holds.
export function describe(file) {
  const held = element("ul", {className: "held"});
  const facts = [`${file.width} × ${file.height}`, file.format.toUpperCase(), size(file.size), file.modified];
  const lines = [
    element("p", {className: "name path"}, file.name),
    element("p", {className: "folder path"}, file.folder),
    element("p", {className: "facts"}, facts.filter(Boolean).join(" · ")),
    held,
  ];
  async function fill() {
    if (!holdings.has(file.id)) holdings.set(file.id, ask(`holdings/${file.id}`).catch(() => []));
    held.replaceChildren(...(await holdings.get(file.id)).map(what => element("li", {}, what)));
  }
  return {lines, fill};
}
