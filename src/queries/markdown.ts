import { markdownText } from "../report/escape.ts";
import { within } from "../report/markdown.ts";
import type { Change } from "./diff/change.ts";
import type { DiffResult } from "./index.ts";
import { changePlace, changeWords, diffHeadline, gapNotes } from "./text.ts";

/** Characters for each table, which share a job summary's 1 MiB with the findings. */
const BUDGET = 30_000;

function row(change: Change): string {
  const { sentence, details } = changeWords(change);
  const story = [markdownText(sentence), ...details.map((line) => `· ${markdownText(line)}`)].join("<br>");
  return `| **${markdownText(change.who)}** | ${story} | ${markdownText(changePlace(change))} |`;
}

function table(title: string, changes: readonly Change[]): string[] {
  if (changes.length === 0) return [];
  return [`### ${title}`, `| Who | Change | Where |\n|---|---|---|\n${within(BUDGET, changes.map(row))}`];
}

export function diffMarkdown(result: DiffResult): string {
  return `${[
    "## Access changes",
    `**${markdownText(diffHeadline(result))}**`,
    ...table("Gained", result.gained),
    ...table("Lost", result.lost),
    ...[...gapNotes(result), ...result.failures.map((failure) => `Internal failure: ${failure}`)].map(
      markdownText,
    ),
  ].join("\n\n")}\n`;
}
