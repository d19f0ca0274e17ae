const VERSIONED_NAME =
  /(?:sha|md|aes|rsa|base|utf|argon|pbkdf|oauth|auth|pkcs|ed|hs|rs|es|x|v|ipv|u?int|float|win|tls|http|erc|rfc|iso|python|node|java|php|sqlite|n?varchar|vec(?:tor)?|mat)-?(?:\d{1,2}|128|192|256|384|509|512|721|1024|2048|4096|8601|25519|(?<=es)20\d\d)(?:[a-z]{1,2}\d?|_t)?/;
const QUANTITY = /\d{1,4}(?:st|nd|rd|th|[kmg]b?|ms|px|r?em|[shdx+%])?/;
/** An abbreviation such as `i18n` and `k8s`. */
const NUMERONYM = /[a-z]\d{1,2}[a-z]/;
const TECHNICAL_TERM = new RegExp(
  String.raw`^(?:(?:${VERSIONED_NAME.source}|${NUMERONYM.source})(?:-[a-z]+)*|${QUANTITY.source}(?:-(?:[a-z]+|\d{1,4}))*|\w+\d-[a-z]+ed|1password)$`,
  "i",
);

/** Whether `word` has digits because it names an algorithm, a type, a product or a quantity. */
export function isTechnicalTerm(word: string): boolean {
  return word.length <= 40 && TECHNICAL_TERM.test(word);
}
