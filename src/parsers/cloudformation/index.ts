import type { Parser } from "../resource.ts";

export const parseCloudFormation: Parser = () => [];
