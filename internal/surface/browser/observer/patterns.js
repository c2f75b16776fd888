// The patterns of package signs, which source.go passes in as `pagePatterns`.

/* global pagePatterns */

/**
 * @type {{
 *   suspectText: Record<string, string[]>, suspectWords: string, notAWarning: string, dialogClass: string,
 *   captchaAddress: string, captchaWidgets: string, captchaLabel: string, notARobot: string,
 * }}
 */
// @ts-expect-error: it is a parameter of the function that wraps the bundle.
export const SIGNS = pagePatterns;
