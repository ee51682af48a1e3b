import type { Platform } from "../platform.ts";

export const clusterApi: Platform = {};
