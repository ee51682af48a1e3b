/** Every bound on input and work. docs/limits.md states them for users. */
export const limits = {
  /** Bytes in a JSON or state file. */
  jsonBytes: 256 * 2 ** 20,
  /** Bytes in any other file. */
  fileBytes: 16 * 2 ** 20,
  /** Levels of nesting in a document or an expression. */
  nesting: 200,
  /** Nodes in a YAML document once its aliases are expanded. */
  yamlNodes: 2_000_000,
  /** Options of one guarded choice; more make the value unknown. */
  choices: 32,
  /** Terms in one logical formula; more make it unknown. */
  formulaTerms: 4000,
  /** Case splits when deciding one formula; more leave it undecided. */
  caseSplits: 256,
  /** Pattern length times text length in one wildcard match; more leave it undecided. */
  matchSteps: 4_000_000,
} as const;

/** Input went past a limit. The message is for the user, and names the limit. */
export class LimitError extends Error {}
