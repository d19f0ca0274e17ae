/** Made by `build/unicode-names.ts`: a line of `hex;NAME` for each character that has a name of its own. */
declare module "virtual:unicode-names" {
  export default function allNames(): string;
}
