/** signs.Page, which Interlock puts before the observer's code. */
declare const SIGNS: {
  suspectText: Record<string, string[]>;
  suspectWords: string;
  notAWarning: string;
  captchaAddress: string;
  captchaWidgets: string;
  captchaLabel: string;
  notARobot: string;
  dialogClass: string;
};
