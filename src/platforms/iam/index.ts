import type { Platform } from "../platform.ts";

export const iam: Platform = {};
