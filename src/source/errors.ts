/** The run cannot start: a missing path, a bad option or config. The message is for the user. */
export class UsageError extends Error {
  override readonly name = "UsageError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** An error's message, without the code and call that Node puts around the system's words. */
export function causeOf(error: unknown): string {
  const message = messageOf(error);
  return /^E[A-Z]+: ([^,]+),/.exec(message)?.[1] ?? message;
}
