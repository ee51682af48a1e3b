/**
 * Whether a look at the text may spare parsing what cannot matter. It is always so in the product:
 * tools/shortcuts builds a copy without, to show that the findings are the same.
 */
export const TAKES_SHORTCUTS: boolean = true;
