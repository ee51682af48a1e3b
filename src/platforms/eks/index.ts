import type { Platform } from "../platform.ts";

export const eks: Platform = {};
