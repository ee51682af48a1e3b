import { blocksOf, constantOf } from "./section.ts";
import type { Declaration } from "./section.ts";

export const isSensitive = (variable: Declaration): boolean =>
  constantOf(variable, "sensitive") === "true" || constantOf(variable, "ephemeral") === "true";

/** Terraform 0.11 lets a map default be written as a block. */
export const hasDefault = (variable: Declaration): boolean =>
  variable.body.attributes.has("default") || blocksOf(variable, "default").length > 0;
