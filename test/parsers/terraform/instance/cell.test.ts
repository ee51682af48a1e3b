import { expect, test } from "vitest";
import { evaluated, probe } from "../evaluated.ts";

const chain = (first: string) =>
  `locals {\nl0 = ${first}\n${Array.from({ length: 5000 }, (_, n) => `l${n + 1} = local.l${n}`).join("\n")}\n}${probe("local.l5000")}`;

test("a long chain of locals is evaluated", () => {
  expect(evaluated(chain('"end"')).read("probe.it", "value")).toBe("end");
});

test("a cycle, short or long, is unknown", () => {
  expect(evaluated(`locals { a = local.a }${probe("local.a")}`).value("probe.it", "value")?.kind).toBe(
    "unknown",
  );
  expect(evaluated(chain("local.l5000")).value("probe.it", "value")?.kind).toBe("unknown");
});
