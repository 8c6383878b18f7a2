// Commands for the reader to copy.

// Puts quotation marks round a value if a shell needs them.
export const quoted = (text) => (/^[\p{L}\p{N}_=.,-]+$/u.test(text) ? text : `"${text.replace(/["\\$`]/g, "\\$&")}"`);
