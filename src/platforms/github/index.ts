import type { Platform } from "../platform.ts";

export const github: Platform = {};
