// On a narrow screen, the links of a top bar get a row of their own below its buttons.

export const TOP_BAR =
  "flex min-h-11 shrink-0 items-center gap-x-2 gap-y-1 border-b bg-panel px-3 py-1.5 max-md:flex-wrap";

export const NAV =
  "flex whitespace-nowrap max-md:order-last max-md:-mx-1.5 max-md:basis-full max-md:grow max-md:overflow-x-auto max-md:*:px-1.5 md:ml-3 md:flex-1 md:gap-0.5";
