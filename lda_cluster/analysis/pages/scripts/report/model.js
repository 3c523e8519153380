import { readData } from "#common/data.js";

/** @type {ReportData} */
export const data = await readData();
export const { topics, columns, kind } = data;
export const Kind = kind === "theme" ? "Theme" : "Topic";

const topicOfId = new Map(topics.map((topic) => [String(topic.id), topic]));

/** @param {string | number | null} id */
export const topicWithId = (id) => topicOfId.get(String(id));

/**
 * @param {Topic} topic
 * @param {number} count
 */
export const topWords = (topic, count) =>
  topic.words.rows
    .slice(0, count)
    .map((row) => data.words.spellings[row])
    .join(", ");
