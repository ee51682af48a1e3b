import type { Platform } from "../platform.ts";
import { readServiceAccount } from "./service-account.ts";

export const workloads: Platform = { ServiceAccount: readServiceAccount };
