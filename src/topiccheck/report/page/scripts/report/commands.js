// Commands for the reader to copy.

// For a shell.
export const quoted = (text) => (/^[\p{L}\p{N}_=.,-]+$/u.test(text) ? text : `"${text.replace(/["\\$`]/g, "\\$&")}"`);
