export type TenancyFact = never;
