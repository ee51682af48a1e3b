import type { Parser } from "../resource.ts";

export const parseTerraform: Parser = () => [];
