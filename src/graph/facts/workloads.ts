export type WorkloadFact = never;
