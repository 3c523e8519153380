"use strict";
// What the pages share. Users' text enters the document only through `make` and `chartText`.

const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const whole = (value) => Math.round(value).toLocaleString("en");
const fixed = (value, digits) => (value == null ? "–" : value.toFixed(digits));
const percent = (value, digits = value < 0.01 ? 2 : 1) => `${(100 * value).toFixed(digits)}%`;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Plotly reads tags and %{...} templates in the text that it is given. */
function chartText(text, limit = 60) {
  const letters = [...text];
  const short = letters.length > limit ? `${letters.slice(0, limit - 1).join("")}…` : text;
  return short.replace(/[&<>%]/g, (letter) => `&#${letter.charCodeAt(0)};`);
}

function chart(frame, traces, { xaxis, yaxis, ...layout }) {
  const axis = { automargin: true, fixedrange: true, gridcolor: colour("line"), zeroline: false };
  const font = { family: getComputedStyle(document.body).fontFamily, size: 12, color: colour("muted") };
  const shared = { margin: { l: 8, r: 12, t: 8, b: 8 }, showlegend: false, hovermode: "closest", dragmode: false };
  const hoverlabel = { bgcolor: "white", bordercolor: colour("line"), font: { ...font, color: colour("ink") } };
  const axes = { xaxis: { ...axis, ...xaxis }, yaxis: { ...axis, ticklabelstandoff: 4, ...yaxis } };
  const options = { displayModeBar: false, responsive: true, showTips: false };
  return Plotly.react(frame, traces, { ...shared, font, hoverlabel, ...axes, ...layout }, options);
}

byId("title").textContent = document.title;
