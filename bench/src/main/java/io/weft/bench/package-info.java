/**
 * Runs the workloads against Weft and its peers, each in processes of its own, and compares them.
 */
@Internal
@NullMarked
package io.weft.bench;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
