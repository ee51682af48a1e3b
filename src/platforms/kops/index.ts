import type { Platform } from "../platform.ts";

export const kops: Platform = {};
