import type { Platform } from "../platform.ts";

export const workloads: Platform = {};
