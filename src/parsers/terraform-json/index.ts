import type { Parser } from "../resource.ts";

export const parseTerraformJson: Parser = () => [];
