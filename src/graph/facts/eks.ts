export type EksFact = never;
