// The list of groups. dbtool keeps what has been decided, and answers each command with
// the groups that it changed. Only one page of them is drawn.

import {ask, button, count, describe, element, find, size} from "./common.js";
import {compare} from "./compare.js";

const groupsPerPage = 40;
const filesAtFirst = 24; // of one group, until the rest are asked for

let state;
let shown = [];            // the IDs of the groups that pass the filter
let at = 0;                // the current group's position in shown
let current;               // the current file's ID
const expanded = new Set();
let queue = Promise.resolve();

const isOpen = file => !file.moved && !file.dismissed;
const total = files => files.reduce((sum, file) => sum + file.spare, 0);
const ticked = () => state.groups.flatMap(group => group.files.filter(file => file.ticked));
const currentGroup = () => state.groups[shown[at]];
const currentFile = () => currentGroup().files.find(file => file.id === current);
const pageStart = () => at - at % groupsPerPage;

// isSafe says whether a file that stays holds all that this one holds.
function isSafe(file, group) {
  const keeper = group.files.find(other => other.id === file.keeper);
  return keeper !== undefined && !keeper.ticked && isOpen(keeper);
}

// send runs commands in the order in which they were given.
function send(command, files, on) {
  queue = queue.then(async () => {
    const update = await ask(command, {files: files.map(file => file.id), on});
    for (const group of update.groups) {
      state.groups[group.id] = group;
      document.getElementById(`group-${group.id}`)?.replaceWith(drawGroup(group));
    }
    state.canUndo = update.canUndo;
    say(update.done, update.problems);
  }).catch(error => say("", [error.message])).then(() => {
    drawHeader();
    markCurrent(false);
  });
}

function say(text, problems = []) {
  find("#message").replaceChildren(...[text && element("p", {}, text)].filter(Boolean),
    ...problems.slice(0, 200).map(problem => element("p", {className: "warning"}, problem)));
}

function drawHeader() {
  const going = ticked();
  const advice = state.edited ? " These may differ, so tick only what you have looked at." : "";
  find("#summary").textContent = `${count(state.groups.length, "group")} among ${count(state.images, "image")}.${advice}`;
  find("#apply").textContent = going.length ? `Move ${count(going.length, "file")}, ${size(total(going))}` : "Nothing is ticked";
  find("#apply").disabled = going.length === 0;
  find("#undo").disabled = !state.canUndo;
}

function drawMirrors() {
  const mostListed = 500;
  const path = text => element("span", {className: "path"}, text);
  find("#mirrors").hidden = state.mirrors.length === 0;
  find("#mirrors summary").textContent = `${count(state.mirrors.length, "folder")} of copies`;
  find("#mirrors ul").replaceChildren(...state.mirrors.slice(0, mostListed).map(mirror => {
    const share = mirror.files.length >= mirror.pictures ? `All ${mirror.files.length}` : `${mirror.files.length} of ${mirror.pictures}`;
    return element("li", {},
      element("p", {}, `${share} pictures in `, path(mirror.folder), " are copies of those in ", path(mirror.of), ` (${size(mirror.spare)})`),
      button("Show", () => filter(mirror)));
  }));
}

function filter(mirror) {
  const wanted = new Set(mirror?.files);
  shown = state.groups.filter(group => !mirror || group.files.some(file => wanted.has(file.id))).map(group => group.id);
  find("#filter").hidden = !mirror;
  find("#filter span").textContent = mirror ? `Only the groups with a copy in ${mirror.folder}.` : "";
  at = 0;
  drawPage();
  if (shown.length) select(0, false);
}

function drawPage() {
  const start = pageStart();
  const ids = shown.slice(start, start + groupsPerPage);
  find("#groups").replaceChildren(...ids.map(id => drawGroup(state.groups[id])));
  find("#pages").hidden = shown.length <= groupsPerPage;
  find("#pages span").textContent = `${start + 1} to ${start + ids.length} of ${count(shown.length, "group")}`;
  find("#previous").disabled = start === 0;
  find("#next").disabled = start + groupsPerPage >= shown.length;
}

function drawGroup(group) {
  const files = expanded.has(group.id) ? group.files : group.files.slice(0, filesAtFirst);
  const going = group.files.filter(file => file.ticked);
  const [keeper, ...rest] = group.files;
  const title = [count(group.files.length, "file"), group.partial && "they share only parts", going.length && `${going.length} ticked, ${size(total(going))}`];
  return element("section", {id: `group-${group.id}`},
    element("nav", {},
      element("h2", {}, `${group.id + 1}. ${title.filter(Boolean).join("; ")}`),
      going.length > 1 && button("Untick all", () => send("tick", going, false)),
      !group.partial && (keeper.dismissed || rest.some(isOpen)) && button(keeper.dismissed ? "They are copies" : "Not copies", () => dismiss(keeper)),
      files.length < group.files.length && button(`Show all ${group.files.length}`, () => expand(group))),
    element("div", {className: "files"}, ...files.map(file => drawFile(file, group))));
}

function expand(group) {
  expanded.add(group.id);
  document.getElementById(`group-${group.id}`).replaceWith(drawGroup(group));
}

function drawFile(file, group) {
  const keeper = group.files[0];
  const leads = file === keeper;
  const {lines, fill} = describe(file);
  const picture = element("img", {alt: "", loading: "lazy", src: `thumbnail/${file.id}`, onload: fill});
  const open = () => compareFile(file, group);
  const card = element("article", {id: `file-${file.id}`, className: "card", tabIndex: -1},
    drawRole(file, leads),
    element("div", {className: "frame", onclick: open}, picture, ...(file.outlines ?? []).map(points => drawOutline(file, points))),
    ...lines,
    drawReason(file, group),
    element("nav", {},
      !leads && isOpen(file) && button("Compare", open),
      !leads && !group.partial && isOpen(file) && button("Keep this", () => send("keep", [file])),
      !leads && !group.partial && !file.moved && !keeper.dismissed && (group.files.length > 2 || file.dismissed) &&
        button(file.dismissed ? "It is a copy" : "Not a copy", () => dismiss(file))));
  card.classList.toggle("keeper", leads);
  card.classList.toggle("ticked", Boolean(file.ticked));
  card.classList.toggle("closed", !isOpen(file));
  card.addEventListener("click", () => {
    at = shown.indexOf(group.id);
    current = file.id;
    markCurrent(false);
  }, true);
  return card;
}

function drawRole(file, leads) {
  const role = file.moved && "Moved" || file.dismissed && "Not a copy" || leads && "Keeper" || file.locked && "Stays";
  if (role) return element("span", {className: "role"}, role);
  const box = element("input", {type: "checkbox", checked: Boolean(file.ticked), onchange: () => send("tick", [file], box.checked)});
  return element("label", {}, box, "Move");
}

function drawReason(file, group) {
  const text = file.reason || file.locked;
  if (!text || !isOpen(file)) return null;
  const keeper = group.files.slice(1).find(other => other.id === file.keeper);
  const risky = file.ticked && !isSafe(file, group);
  return element("p", {className: risky ? "reason warning" : "reason"}, text, keeper && ` (beside ${keeper.name})`);
}

// drawOutline takes points that are fractions of the picture.
function drawOutline(file, points) {
  const [svg, polygon] = ["svg", "polygon"].map(tag => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", `0 0 ${file.width} ${file.height}`);
  polygon.setAttribute("transform", `scale(${file.width} ${file.height})`);
  polygon.setAttribute("points", points);
  svg.append(polygon);
  return svg;
}

function compareFile(file, group) {
  const keeper = group.files.find(other => other.id === file.keeper) ?? group.files[0];
  const other = file === keeper ? group.files.slice(1).find(f => !f.moved) : file;
  if (other && !other.moved) compare(keeper, other);
}

function dismiss(file) {
  send("not-copies", [file], !file.dismissed);
  if (!file.dismissed && !state.lasting) queue = queue.then(() => say("Without --db, this is forgotten when dbtool stops."));
}

// select goes to a group, and to its first file after the keeper.
function select(position, scroll = true) {
  const start = pageStart();
  at = Math.max(0, Math.min(position, shown.length - 1));
  if (pageStart() !== start) drawPage();
  current = currentGroup().files[1].id;
  markCurrent(scroll);
}

function step(by) {
  const group = currentGroup();
  const position = Math.max(0, Math.min(group.files.indexOf(currentFile()) + by, group.files.length - 1));
  if (position >= filesAtFirst && !expanded.has(group.id)) expand(group);
  current = group.files[position].id;
  markCurrent(true);
}

function markCurrent(scroll) {
  find(".current")?.classList.remove("current");
  const card = document.getElementById(`file-${current}`);
  card?.classList.add("current");
  if (!scroll) return;
  card?.focus({preventScroll: true});
  card?.scrollIntoView({block: "nearest"});
}

// confirmMove shows what will move. Just those files are sent, whatever changes meanwhile.
function confirmMove() {
  const going = ticked();
  if (going.length === 0) return;
  const risky = state.groups.flatMap(group => group.files.filter(file => file.ticked && !isSafe(file, group)));
  find("#confirm h2").textContent = `Move ${count(going.length, "file")}, ${size(total(going))}?`;
  find("#destination").textContent = `They go to ${state.into}, with their sidecars. Nothing is deleted, and you can undo it.`;
  find("#loss").textContent = risky.length ? `${count(risky.length, "file")} may hold something that no file which stays does.` : "";
  find("#confirmed").onclick = () => {
    find("#confirm").close();
    find("#apply").disabled = true;
    say(`Moving ${count(going.length, "file")}…`);
    send("apply", going);
  };
  find("#confirm").showModal();
  find("#confirmed").focus();
}

function undo() {
  if (state.canUndo) send("undo", []);
}

const toggle = () => send("tick", [currentFile()], !currentFile().ticked);
const compareCurrent = () => compareFile(currentFile(), currentGroup());
const keys = {
  j: () => select(at + 1), ArrowDown: () => select(at + 1), k: () => select(at - 1), ArrowUp: () => select(at - 1),
  l: () => step(1), ArrowRight: () => step(1), h: () => step(-1), ArrowLeft: () => step(-1),
  Home: () => select(0), End: () => select(shown.length - 1),
  " ": toggle, x: toggle, c: compareCurrent, Enter: compareCurrent,
  s: () => send("keep", [currentFile()]),
  n: () => dismiss(currentGroup().files.length > 2 ? currentFile() : currentGroup().files[0]),
  a: confirmMove, u: undo, "?": () => find("#help").showModal(),
};

// A key waits for the commands before it, so that it acts on what they leave.
function onKey(event) {
  const onControl = event.target.matches("button, input, summary") && [" ", "Enter"].includes(event.key);
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  if (!keys[event.key] || onControl || modified || event.defaultPrevented || find("dialog[open]") || shown.length === 0) return;
  event.preventDefault();
  whenIdle(keys[event.key]);
}

let pressed = Promise.resolve();

function whenIdle(action) {
  pressed = pressed.then(() => queue).then(action).catch(error => say("", [error.message]));
}

async function start() {
  state = await ask("state");
  drawHeader();
  drawMirrors();
  filter();
  find("#apply").onclick = () => whenIdle(confirmMove);
  find("#undo").onclick = () => whenIdle(undo);
  find("#help-button").onclick = keys["?"];
  find("#filter button").onclick = () => filter();
  find("#previous").onclick = () => select(pageStart() - groupsPerPage);
  find("#next").onclick = () => select(pageStart() + groupsPerPage);
  for (const close of document.querySelectorAll(".close")) close.onclick = () => close.closest("dialog").close();
  document.addEventListener("keydown", onKey);
}

start().catch(error => say("", [error.message]));
