// What source.go passes in: the patterns of package signs, and the mark that begins what the observer logs.

/* global pagePatterns, logMark */

/**
 * @type {{
 *   suspectText: Record<string, string[]>, suspectWords: string, notAWarning: string, dialogClass: string,
 *   captchaAddress: string, captchaWidgets: string, captchaLabel: string, notARobot: string,
 * }}
 */
// @ts-expect-error: it is a parameter of the function that wraps the bundle.
export const SIGNS = pagePatterns;

/** @type {string} */
// @ts-expect-error: likewise.
export const LOG_MARK = logMark;
