export type Paint = (text: string) => string;

export type Style = Readonly<
  Record<"error" | "warning" | "note" | "good" | "strong" | "gutter" | "faint", Paint>
>;

const same: Paint = (text) => text;

export const PLAIN: Style = {
  error: same,
  warning: same,
  note: same,
  good: same,
  strong: same,
  gutter: same,
  faint: same,
};

export async function colourful(): Promise<Style> {
  const { Chalk } = await import("chalk");
  const { bold, blue, dim } = new Chalk({ level: 1 });
  return {
    error: bold.red,
    warning: bold.yellow,
    note: bold.cyan,
    good: bold.green,
    strong: bold,
    gutter: blue,
    faint: dim,
  };
}
