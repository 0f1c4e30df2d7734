package io.weft.distribution;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.module.ModuleFinder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What the build offers to users, and what it keeps to itself. */
class ProductsTest {
  private static final Pom BOM = new Pom(Build.output("bom", "weft-bom.pom"));
  private static final List<Pom> MODULES = Pom.modules();

  @Test
  void everyModuleIsAProductExceptTestsExamplesTheBenchmarkAndTheArchive() {
    for (Pom module : MODULES) {
      boolean forUsers =
          !module.folder().matches("(.*/)?(it|examples|bench|distribution)(/.*)?")
              && module.all("/project/modules").isEmpty();
      assertThat(module.isProduct()).as("%s is a product", module.folder()).isEqualTo(forUsers);
    }
  }

  @Test
  void theBomListsEveryProductAtThisVersionAndNothingElse() {
    String managed = "/project/dependencyManagement/dependencies/dependency/";

    assertThat(Set.copyOf(BOM.all(managed + "artifactId")))
        .containsExactlyInAnyOrderElementsOf(
            MODULES.stream()
                .filter(Pom::isProduct)
                .map(Pom::artifact)
                .filter(artifact -> !artifact.equals("weft-bom"))
                .toList());
    assertThat(BOM.all(managed + "groupId")).containsOnly("io.weft");
    assertThat(BOM.all(managed + "version")).containsOnly("${project.version}");
    assertThat(BOM.text("/project/version")).isEqualTo(Build.VERSION);
    assertThat(BOM.all("/project/parent | /project/dependencies")).isEmpty();
  }

  @Test
  void noTwoProductsHaveOneModuleName() {
    assertThat(MODULES.stream().map(Pom::moduleName).filter(name -> !name.isEmpty()))
        .doesNotHaveDuplicates()
        .allMatch(name -> name.startsWith("io.weft."));
  }

  /** Those that are sure to be built before this module. */
  static Stream<Pom> builtProducts() {
    return MODULES.stream()
        .filter(module -> !module.moduleName().isEmpty() && !module.folder().contains("/"));
  }

  private static Path jar(Pom product, String suffix) {
    return Build.output(
        product.folder(), product.artifact() + "-" + Build.VERSION + suffix + ".jar");
  }

  @ParameterizedTest
  @MethodSource("builtProducts")
  void aProductsJarHasItsModuleName(Pom product) {
    assertThat(ModuleFinder.of(jar(product, "")).find(product.moduleName())).isPresent();
  }

  @ParameterizedTest
  @MethodSource("builtProducts")
  void aProductHasSourcesAndJavadocOfWhatIsForApplicationsUnlessTheBuildIsQuick(Pom product)
      throws IOException {
    if (Build.isQuick()) {
      assertThat(jar(product, "-sources")).doesNotExist();
      assertThat(jar(product, "-javadoc")).doesNotExist();
      return;
    }
    Set<String> forApplications = new HashSet<>();
    try (ZipFile sources = new ZipFile(jar(product, "-sources").toFile())) {
      assertThat(entries(sources, ".*/package-info.java")).isNotEmpty();
      for (ZipEntry info : entries(sources, ".*/package-info.java")) {
        byte[] source = sources.getInputStream(info).readAllBytes();
        if (!new String(source, StandardCharsets.UTF_8).contains("@Internal")) {
          forApplications.add(folderOf(info));
        }
      }
    }
    try (ZipFile javadoc = new ZipFile(jar(product, "-javadoc").toFile())) {
      assertThat(javadoc.getEntry("index.html")).isNotNull();
      Set<String> shown = new HashSet<>();
      entries(javadoc, "io/.*\\.html").forEach(page -> shown.add(folderOf(page)));
      assertThat(shown).isNotEmpty();
      if (!forApplications.isEmpty()) {
        assertThat(shown).isEqualTo(forApplications);
      }
    }
  }

  private static List<? extends ZipEntry> entries(ZipFile jar, String pattern) {
    return jar.stream().filter(entry -> entry.getName().matches(pattern)).toList();
  }

  private static String folderOf(ZipEntry entry) {
    return Path.of(entry.getName()).getParent().toString();
  }

  /** To tell whether its jars are stale, the launcher looks only at the top level's modules. */
  @Test
  void noCommandOfTheLauncherIsBuiltFromANestedModule() {
    Map<String, Pom> byArtifact =
        MODULES.stream().collect(Collectors.toMap(Pom::artifact, module -> module));
    Deque<String> needed = new ArrayDeque<>(List.of("weft-cli", "weft-bench"));

    while (!needed.isEmpty()) {
      Pom module = byArtifact.get(needed.pop());
      assertThat(module.folder()).doesNotContain("/");
      needed.addAll(module.all("/project/dependencies/dependency[groupId='io.weft']/artifactId"));
    }
  }
}
