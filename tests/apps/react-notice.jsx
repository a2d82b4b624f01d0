export default function Notice() {
  return <p dangerouslySetInnerHTML={{ __html: "Bicycles travel <b>free</b> on every crossing &ndash; tandems too." }} />;
}
