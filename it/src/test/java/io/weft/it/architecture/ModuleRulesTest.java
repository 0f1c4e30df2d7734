package io.weft.it.architecture;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaPackage;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.weft.client.session.NodeProvider;
import io.weft.core.Internal;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ModuleRulesTest {
  private static final Set<String> FOR_APPLICATIONS =
      Set.of(
          "io.weft.jms",
          "io.weft.jms.congestion",
          "io.weft.jms.jndi",
          "io.weft.jms.pool",
          "io.weft.examples");
  private static final JavaClasses WEFT =
      new ClassFileImporter()
          .withImportOption(location -> !location.contains("/test-classes/"))
          .importPackages("io.weft");

  @ParameterizedTest
  @ValueSource(strings = {"core", "node", "client", "fallback", "rdma"})
  void aModuleBelowTheCommandLineUsesNoOtherThanCore(String module) {
    String own = "io.weft." + module + "..";
    noClasses()
        .that()
        .resideInAPackage(own)
        .should()
        .dependOnClassesThat(
            JavaClass.Predicates.resideInAPackage("io.weft..")
                .and(JavaClass.Predicates.resideOutsideOfPackages(own, "io.weft.core..")))
        .check(WEFT);
  }

  @Test
  void theJakartaMessagingClassesKnowTheClientOnlyAsAProvider() {
    noClasses()
        .that()
        .resideInAPackage("io.weft.jms..")
        .should()
        .dependOnClassesThat(
            JavaClass.Predicates.resideInAPackage("io.weft..")
                .and(
                    JavaClass.Predicates.resideOutsideOfPackages(
                        "io.weft.jms..", "io.weft.core..", "io.weft.client"))
                .and(DescribedPredicate.not(JavaClass.Predicates.type(NodeProvider.class)))
                .or(JavaClass.Predicates.assignableTo(Request.class))
                .or(JavaClass.Predicates.assignableTo(Reply.class)))
        .check(WEFT);
  }

  @Test
  void replicationUsesOnlyCoreAndTheNode() {
    noClasses()
        .that()
        .resideInAPackage("io.weft.replication..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "io.weft.jms..", "io.weft.client..", "io.weft.fallback..", "io.weft.rdma..")
        .check(WEFT);
  }

  @Test
  void onlyReplicationUsesRatis() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.weft.replication..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.ratis..")
        .check(WEFT);
  }

  @Test
  void onlyTheProviderAndWhatIsAboveItUseJakartaMessaging() {
    noClasses()
        .that()
        .resideOutsideOfPackages("io.weft.jms..", "io.weft.cli..", "io.weft.examples..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("jakarta.jms..")
        .check(WEFT);
  }

  @Test
  void theExamplesUseNothingInternal() {
    classes()
        .that()
        .resideInAPackage("io.weft.examples")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "io.weft.examples",
            "io.weft.jms",
            "jakarta.jms",
            "java..",
            "javax.naming",
            "org.jspecify..")
        .check(WEFT);
  }

  @Test
  void packagesHaveNoCycles() {
    slices().matching("io.weft.(**)").should().beFreeOfCycles().check(WEFT);
  }

  @Test
  void everyPackageIsMarkedInternalUnlessItIsForApplications() {
    assertThat(
            WEFT.stream()
                .map(JavaClass::getPackage)
                .filter(each -> !each.isAnnotatedWith(Internal.class))
                .map(JavaPackage::getName)
                .distinct())
        .containsExactlyInAnyOrderElementsOf(FOR_APPLICATIONS);
  }
}
