package io.weft.distribution;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathConstants;
import javax.xml.xpath.XPathFactory;
import org.w3c.dom.NodeList;

/** A pom as it is written, with nothing inherited. */
record Pom(Path file) {
  /** Every module of the build, however deep, and in whichever profile. */
  static List<Pom> modules() {
    return new Pom(Build.ROOT.resolve("pom.xml")).descendants().toList();
  }

  private Stream<Pom> descendants() {
    return all("//modules/module").stream()
        .map(module -> new Pom(file.resolveSibling(module).resolve("pom.xml").normalize()))
        .flatMap(child -> Stream.concat(Stream.of(child), child.descendants()));
  }

  /** Its folder, from the root of the checkout. */
  String folder() {
    return Build.ROOT.relativize(file.getParent()).toString();
  }

  String artifact() {
    return text("/project/artifactId");
  }

  String moduleName() {
    return text("/project/properties/module.name");
  }

  boolean isProduct() {
    return !moduleName().isEmpty() || text("/project/properties/unpublished").equals("false");
  }

  String text(String path) {
    return String.join("", all(path));
  }

  List<String> all(String path) {
    NodeList nodes = assertDoesNotThrow(() -> select(path));
    return IntStream.range(0, nodes.getLength())
        .mapToObj(index -> nodes.item(index).getTextContent().strip())
        .toList();
  }

  private NodeList select(String path) throws Exception {
    var document = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(file.toFile());
    return (NodeList)
        XPathFactory.newInstance().newXPath().evaluate(path, document, XPathConstants.NODESET);
  }
}
