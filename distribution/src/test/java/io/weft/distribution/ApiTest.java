package io.weft.distribution;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.domain.JavaField;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What applications may use of Weft, and what its integrations may. */
class ApiTest {
  private static final Path SIGNATURES = Build.ROOT.resolve("distribution/src/test/golden/api.txt");
  private static final Set<String> API =
      Set.of(
          "io.weft.jms",
          "io.weft.jms.congestion",
          "io.weft.jms.jndi",
          "io.weft.jms.pool",
          "io.weft.junit",
          "io.weft.ra",
          "io.weft.spring");
  private static final Set<String> SHARED_HELPERS =
      Set.of(
          "io.weft.core.Internal",
          "io.weft.core.protocol.BranchId",
          "io.weft.core.transport.Embedder$Lease",
          "io.weft.core.wait.Quietly");

  private static final JavaClasses WEFT =
      new ClassFileImporter()
          .importPaths(
              Stream.of(
                      "jms-provider",
                      "integration/junit",
                      "integration/resource-adapter",
                      "integration/spring-boot-starter")
                  .map(folder -> Build.output(folder, "classes"))
                  .toList());

  /**
   * A line may be added. One that goes or changes breaks programs that follow a released manual.
   */
  @Test
  void thePublicApiIsTheOneThatIsCheckedIn() throws IOException {
    List<String> lines =
        WEFT.stream()
            .filter(type -> API.contains(type.getPackageName()) && isVisible(type))
            .flatMap(ApiTest::signaturesOf)
            .sorted()
            .toList();
    if ("write".equals(System.getProperty("weft.golden"))) {
      Files.write(SIGNATURES, lines);
    }

    assertThat(lines).containsExactlyInAnyOrderElementsOf(Files.readAllLines(SIGNATURES));
  }

  private static boolean isVisible(JavaClass type) {
    return isVisible(type.getModifiers())
        && type.getEnclosingClass().map(ApiTest::isVisible).orElse(true);
  }

  private static boolean isVisible(Set<JavaModifier> modifiers) {
    return (modifiers.contains(JavaModifier.PUBLIC) || modifiers.contains(JavaModifier.PROTECTED))
        && !modifiers.contains(JavaModifier.SYNTHETIC);
  }

  private static Stream<String> signaturesOf(JavaClass type) {
    return Stream.of(
            Stream.of(type.getName() + " " + new TreeSet<>(type.getModifiers())),
            Stream.concat(type.getRawSuperclass().stream(), type.getRawInterfaces().stream())
                .filter(above -> !above.isEquivalentTo(Object.class))
                .map(above -> type.getName() + " is a " + above.getName()),
            type.getMembers().stream()
                .filter(member -> isVisible(member.getModifiers()))
                .map(ApiTest::signatureOf))
        .flatMap(lines -> lines);
  }

  private static String signatureOf(JavaMember member) {
    String result =
        member instanceof JavaCodeUnit method
            ? method.getRawReturnType().getName()
                + method.getExceptionTypes().stream()
                    .map(each -> " throws " + each.getSimpleName())
                    .collect(Collectors.joining())
            : ((JavaField) member).getRawType().getName();
    return member.getFullName() + " " + new TreeSet<>(member.getModifiers()) + " " + result;
  }

  @ParameterizedTest
  @ValueSource(strings = {"io.weft.junit..", "io.weft.ra..", "io.weft.spring.."})
  void anIntegrationUsesOnlyThePublicApiAndTheSpi(String own) {
    noClasses()
        .that()
        .resideInAPackage(own)
        .should()
        .dependOnClassesThat(
            resideInAPackage("io.weft..")
                .and(
                    resideOutsideOfPackages(
                        own,
                        "io.weft.jms",
                        "io.weft.jms.pool",
                        "io.weft.jms.spi",
                        "io.weft.jms.context",
                        "io.weft.jms.error",
                        "io.weft.core.settings"))
                .and(
                    DescribedPredicate.describe(
                        "no shared helper", type -> !SHARED_HELPERS.contains(type.getName()))))
        .check(WEFT);
  }

  @Test
  void theIntegrationsPackagesHaveNoCycles() {
    slices().matching("io.weft.(**)").should().beFreeOfCycles().check(WEFT);
  }
}
