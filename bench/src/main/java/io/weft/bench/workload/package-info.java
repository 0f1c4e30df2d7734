/** What is measured: plain Jakarta Messaging code that does not know its provider. */
@Internal
@NullMarked
package io.weft.bench.workload;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
