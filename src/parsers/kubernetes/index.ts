import type { Parser } from "../resource.ts";

export const parseKubernetes: Parser = () => [];
