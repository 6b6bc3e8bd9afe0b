// The texts of api/pages/text, which the server's templates use too.

export type Language = "en" | "ru";

type Catalogue = { readonly [key: string]: { readonly [language in Language]: string } };

/** The plural forms of a text that depends on {n}, in the order in which | separates them. */
const FORMS: { readonly [language in Language]: readonly Intl.LDMLPluralRule[] } = {
  en: ["one", "other"],
  ru: ["one", "few", "many"],
};

export const language = (): Language => (document.documentElement.lang === "ru" ? "ru" : "en");

/** Returns the function that gives a catalogue's texts in the page's language, with their places filled. */
export function translator<C extends Catalogue>(catalogue: C) {
  return (key: keyof C, values: { readonly [place: string]: string | number } = {}): string => {
    const code = language();
    const forms = catalogue[key]?.[code].split("|") ?? [];
    const form =
      forms.length > 1 ? FORMS[code].indexOf(new Intl.PluralRules(code).select(Number(values.n))) : 0;
    return (forms[form] ?? "").replace(/\{(\w+)\}/g, (_, place: string) => String(values[place]));
  };
}
