import type { Parser } from "../resource.ts";

export const parseWorkflows: Parser = () => [];
