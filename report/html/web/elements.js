// SPDX-License-Identifier: MIT
//
// All of the page is built here, and a string only ever becomes a text node.

/**
 * @typedef {Node | string | false} Child
 * @typedef {Record<string, string | number>} Attributes
 */

/** @type {<E extends Element>(element: E, attributes: Attributes, children: Child[]) => E} */
const filled = (element, attributes, children) => {
    for (const [name, value] of Object.entries(attributes)) {
        element.setAttribute(name, String(value));
    }
    for (const child of children) {
        element.append(child || "");
    }
    return element;
};

/** @type {(tag: string, attributes: Attributes, ...children: Child[]) => HTMLElement} */
const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes: Attributes, ...children: Child[]) => SVGElement} */
const svg = (tag, attributes, ...children) =>
    filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(count: number) => string} */
const numberText = count => count.toLocaleString("en");

/** @type {(figure: number | null) => string} */
const figureText = figure => figure === null ? "?" : numberText(figure);

/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${numberText(count)} ${noun}${
    count === 1          ? ""
    : noun.endsWith("s") ? "es"
                         : "s"}`;

/** A long name may break after its slashes and dots.
 * @type {(name: string) => Child[]} */
const breakable = name => name.split(/(?<=\w[/.])(?=\D)/).flatMap(part => [part, html("wbr", {})]);

/** @type {(count: number, what: string, rest: string) => Child} */
const leftOut = (count, what, rest) =>
    count > 0 && html("p", {class: "faint"}, `Left out for lack of room: ${counted(count, what)}. ${rest}`);
