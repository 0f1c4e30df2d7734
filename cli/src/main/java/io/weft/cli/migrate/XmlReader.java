package io.weft.cli.migrate;

import io.weft.core.settings.Printable;
import io.weft.node.access.TextFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.XMLConstants;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParser;
import javax.xml.parsers.SAXParserFactory;
import org.xml.sax.Attributes;
import org.xml.sax.Locator;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.helpers.DefaultHandler;
import org.xml.sax.helpers.LocatorImpl;

/**
 * Reads an XML file into {@link Element}s. It fills in placeholders, and follows each {@code
 * xi:include} of a local file. It reads no entity and no schema.
 */
final class XmlReader extends DefaultHandler {
  private static final String XINCLUDE = "http://www.w3.org/2001/XInclude";
  private static final Pattern PLACEHOLDER = Pattern.compile("[$#]\\{([^}:]*)(?::([^{}]*))?}");

  private final Path file;
  private final Map<String, String> properties;

  /** The real paths of the files that have been read. None is included twice, so none can loop. */
  private final Set<Path> seen;

  private final Deque<Element> open = new ArrayDeque<>();
  private final StringBuilder text = new StringBuilder();
  private Locator locator = new LocatorImpl();

  private XmlReader(Path file, Map<String, String> properties, Set<Path> seen) {
    this.file = file;
    this.properties = properties;
    this.seen = seen;
    open.push(new Element("file", file, 1));
  }

  /** Returns the root element. The exception's message is for users. */
  static Element read(Path file, Map<String, String> properties) throws IOException {
    return new XmlReader(file, properties, new HashSet<>()).parse();
  }

  private Element parse() throws IOException {
    String name = Printable.quote(file.toString());
    if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
      throw new IOException("There is no file " + name + " that this user may read");
    }
    if (!seen.add(file.toRealPath())) {
      throw new IOException(name + " has been included already");
    }
    try (InputStream in = Files.newInputStream(file)) {
      SAXParserFactory factory = SAXParserFactory.newDefaultNSInstance();
      factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
      SAXParser parser = factory.newSAXParser();
      parser.setProperty("jdk.xml.maxElementDepth", "100");
      parser.parse(in, this);
    } catch (SAXParseException e) {
      throw TextFile.mistake(file, e.getLineNumber(), complaint(Printable.reason(e)));
    } catch (SAXException | ParserConfigurationException | IOException e) {
      throw new IOException("Cannot read " + name + " as XML: " + Printable.reason(e), e);
    }
    return open.getFirst().children().get(0);
  }

  private static String complaint(String reason) {
    // The parser quotes names. After a stray & or quote, such a name may be part of a password.
    return reason.contains("DOCTYPE")
        ? "a DOCTYPE is not read; remove it, and write its entities out"
        : "this is not well-formed XML: " + reason.replaceAll("\"[^\"]{2,}\"", "\"...\"");
  }

  @Override
  public void setDocumentLocator(Locator given) {
    locator = given;
  }

  @Override
  public void startElement(String namespace, String name, String qualified, Attributes attributes) {
    Element element = new Element(name, file, locator.getLineNumber());
    for (int i = 0; i < attributes.getLength(); i++) {
      if (!attributes.getURI(i).equals(XMLConstants.W3C_XML_SCHEMA_INSTANCE_NS_URI)) {
        fill(element.add(attributes.getLocalName(i), ""), attributes.getValue(i));
      }
    }
    open.push(element);
    text.setLength(0);
  }

  @Override
  public void characters(char[] characters, int start, int length) {
    text.append(characters, start, length);
  }

  @Override
  public void endElement(String namespace, String name, String qualified) {
    Element element = open.pop();
    fill(element, text.toString());
    text.setLength(0);
    open.getFirst().add(namespace.equals(XINCLUDE) ? included(element) : element);
  }

  private void fill(Element element, String given) {

    element.setText(
        PLACEHOLDER
            .matcher(element.isPassword() ? given : Printable.trim(given))
            .replaceAll(found -> Matcher.quoteReplacement(valueOf(found, element))));
  }

  private String valueOf(MatchResult placeholder, Element element) {
    String value = properties.get(placeholder.group(1));
    if (value != null || placeholder.group(2) == null || placeholder.group().startsWith("#")) {
      return Objects.requireNonNullElse(value, placeholder.group());
    }
    element.note(
        "Its placeholder has its default. If the broker sets another value, run again with -D %s=VALUE."
            .formatted(element.isPassword() ? "NAME" : placeholder.group(1)));
    return placeholder.group(2);
  }

  /** The root of the included file, or the include itself with the reason why not. */
  private Element included(Element include) {
    String href = include.peek("href").replaceFirst("^file:(//(?=/))?", "");
    String reason;
    Matcher placeholder = PLACEHOLDER.matcher(href);
    if (placeholder.find()) {
      reason = "its placeholder needs -D " + placeholder.group(1) + "=VALUE";
    } else if (href.matches("(?s)\\w{2,}:.*|//.*")
        || !include.peek("xpointer").isEmpty()
        || include.peek("parse").equals("text")) {
      reason = "only a whole local XML file is followed";
    } else {
      try {
        Element root = new XmlReader(file.resolveSibling(href), properties, seen).parse();
        include.all("href").forEach(each -> each.notes().forEach(root::note));
        return root;
      } catch (IOException | InvalidPathException e) {
        reason = Printable.reason(e).replaceFirst("\\.$", "");
      }
    }
    include.reject("Nothing in it is carried over: " + reason + ". Mend that, and run again.");
    return include;
  }
}
