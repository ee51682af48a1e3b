import type { Platform } from "../platform.ts";

export const operators: Platform = {};
