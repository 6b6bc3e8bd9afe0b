/** What may stand in an element. Text stays text, and whatever is false or missing is left out. */
export type Child = Node | string | false | undefined;

type Attributes = { readonly [name: string]: string | number | undefined };

function build<E extends Element>(element: E, attributes: Attributes, children: readonly Child[]): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, String(value));
  }
  return fill(element, ...children);
}

/** Replaces an element's children. */
export function fill<E extends Element>(element: E, ...children: readonly Child[]): E {
  element.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
  return element;
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
) {
  return build(document.createElement(tag), attributes, children);
}

export function svg(
  tag: keyof SVGElementTagNameMap,
  attributes: Attributes = {},
  ...children: Child[]
): SVGElement {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Returns an element that the page is sure to have. */
export function find<E extends Element>(selector: string, type: new () => E): E {
  const element = document.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`the page has no ${selector}`);
  return element;
}

/** Dice are drawn by the style sheet. Their digits remain for screen readers and the clipboard. */
export const drawDice = (dice: readonly number[]): HTMLElement =>
  html("span", { class: "dice" }, ...dice.map((face) => html("span", { class: `die d${face}` }, `${face} `)));
