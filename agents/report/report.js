"use strict";
// Names reach the page only as textContent or as an attribute's value, never as markup.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const whole = (number) => number.toLocaleString("en");

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

// The table of features, a page at a time, so that 20,000 are as quick as 20.
function setUpTable(features) {
  const PAGE = 12;
  const rows = features.map(([name, chosen, probability, stability], rank) =>
    [whole(rank + 1), name, chosen ? "yes" : "no", probability].concat(stability || []));
  let found = rows;
  let start = 0;

  function show(from) {
    start = from;
    const page = found.slice(start, start + PAGE);
    byId("rows").replaceChildren(...page.map((cells) => {
      const row = element("tr");
      row.append(...cells.map((cell) => element("td", cell)));
      return row;
    }));
    byId("shown").textContent = page.length
      ? `${whole(start + 1)} to ${whole(start + page.length)} of ${whole(found.length)}`
      : "No column has that name.";
    byId("previous").disabled = start === 0;
    byId("next").disabled = start + PAGE >= found.length;
  }

  byId("find").oninput = ({ target }) => {
    const wanted = target.value.trim().toLowerCase();
    found = rows.filter(([, name]) => name.toLowerCase().includes(wanted));
    show(0);
  };
  byId("previous").onclick = () => show(start - PAGE);
  byId("next").onclick = () => show(start + PAGE);
  show(0);
}

function story(frame, hasGuide) {
  const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
  const side = (who, size, score) =>
    `${who} used ${counted(size, "column")} and scored ${score?.toPrecision(4) ?? "nothing"}.`;
  const said = [side("Main", frame.main_size, frame.R_m)];
  if (frame.guide) {
    said.push(side("The guide", frame.guide_size, frame.R_g));
    said.push(`They disagreed on ${counted(frame.disagreements, "column")}.`);
  } else if (hasGuide) {
    said.push("No guide played: this episode only compared candidate answers.");
  }
  if (frame.learners) said.push(`So ${counted(frame.learners, "agent")} learned.`);
  if (frame.learners === 0) said.push("No agent learned.");
  return said.join(" ");
}

function tile(name, main, guide, lesson) {
  const item = element("li", "", guide !== undefined && guide !== main ? "disagree" : "");
  item.append(Object.assign(element("div", name, "name"), { title: name }));
  const mark = (text, className, meaning) => item.append(Object.assign(
    element("span", text, `mark ${className}`), { role: "img", ariaLabel: meaning }));
  const choice = (who, letter, action) => action === "1"
    ? mark(letter, `${who} on`, `${who} used it`)
    : mark("\u00a0", who, `${who} left it out`);
  choice("main", "M", main);
  if (guide !== undefined) choice("guide", "G", guide);
  if (lesson === "+") mark("▲", "lesson", "learned to use it more");
  if (lesson === "-") mark("▼", "lesson", "learned to use it less");
  return item;
}

function setUpReplay({ frames, guided }, features) {
  const slider = byId("slider");
  let timer = null;

  function show() {
    const frame = frames[slider.value];
    byId("episode").textContent = slider.ariaValueText = `Episode ${whole(frame.episode)}`;
    byId("story").textContent = story(frame, guided);
    byId("tiles").replaceChildren(...[...frame.main].map((main, rank) =>
      tile(features[rank][0], main, frame.guide[rank], frame.lessons[rank])));
  }

  function play(playing) {
    clearInterval(timer);
    timer = playing ? setInterval(step, 500) : null;
    byId("play").textContent = playing ? "Pause" : "Play";
    byId("story").ariaLive = playing ? "off" : "polite";
  }

  function step() {
    slider.value = (slider.valueAsNumber + 1) % frames.length;
    show();
    if (slider.value === slider.max) play(false);
  }

  slider.oninput = () => {
    play(false);
    show();
  };
  byId("play").onclick = () => play(timer === null);
  slider.value = Math.max(0, frames.findIndex((frame) => frame.guide)); // open on the game proper
  show();
}

setUpTable(data.features);
if (data.replay.frames.length) setUpReplay(data.replay, data.features);
