#include "cuda/Packing.h"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace hmpprt::cuda {
namespace {

/// In PTX, so that the runtime builds without nvcc and every card's driver can compile it. A thread
/// moves one unit of 1 to 16 bytes. Its index, written in the mixed radix of the levels' counts,
/// gives its steps along their strides.
constexpr char KernelText[] = R"ptx(
.version 6.0
.target sm_50
.address_size 64

.visible .entry hmpprt_pack(.param .u64 packed, .param .u64 spread, .param .u32 units,
                            .param .u32 unitBytes, .param .u32 packs,
                            .param .align 8 .b8 levels[144])
{
  .reg .pred %test;
  .reg .u32 %index, %block, %width, %limit, %unit, %count, %rest, %step, %word;
  .reg .u64 %packed, %spread, %level, %stride, %wide, %from, %to, %low, %high;

  mov.u32 %index, %tid.x;
  mov.u32 %block, %ctaid.x;
  mov.u32 %width, %ntid.x;
  mad.lo.u32 %index, %block, %width, %index;
  ld.param.u32 %limit, [units];
  setp.ge.u32 %test, %index, %limit;
  @%test ret;

  ld.param.u32 %unit, [unitBytes];
  ld.param.u64 %packed, [packed];
  mad.wide.u32 %packed, %index, %unit, %packed;

  ld.param.u64 %spread, [spread];
  mov.u64 %level, levels;
next_level:
  ld.param.u32 %count, [%level];
  ld.param.u64 %stride, [%level+8];
  div.u32 %rest, %index, %count;
  mul.lo.u32 %step, %rest, %count;
  sub.u32 %step, %index, %step;
  cvt.u64.u32 %wide, %step;
  mad.lo.u64 %spread, %wide, %stride, %spread;
  mov.u32 %index, %rest;
  add.u64 %level, %level, 16;
  setp.ne.u32 %test, %index, 0;
  @%test bra next_level;

  ld.param.u32 %word, [packs];
  setp.ne.u32 %test, %word, 0;
  selp.u64 %from, %spread, %packed, %test;
  selp.u64 %to, %packed, %spread, %test;
  cvta.to.global.u64 %from, %from;
  cvta.to.global.u64 %to, %to;

  setp.eq.u32 %test, %unit, 1;
  @%test ld.global.u8 %word, [%from];
  @%test st.global.u8 [%to], %word;
  setp.eq.u32 %test, %unit, 2;
  @%test ld.global.u16 %word, [%from];
  @%test st.global.u16 [%to], %word;
  setp.eq.u32 %test, %unit, 4;
  @%test ld.global.u32 %word, [%from];
  @%test st.global.u32 [%to], %word;
  setp.eq.u32 %test, %unit, 8;
  @%test ld.global.u64 %low, [%from];
  @%test st.global.u64 [%to], %low;
  setp.eq.u32 %test, %unit, 16;
  @%test ld.global.v2.u64 {%low, %high}, [%from];
  @%test st.global.v2.u64 [%to], {%low, %high};
  ret;
}
)ptx";

constexpr const char *KernelName = "hmpprt_pack";
constexpr std::size_t MaxUnitBytes = 16;
constexpr unsigned BlockThreads = 256;

/// The run comes first, as a repeat of units.
using Levels = std::array<Layout::Repeat, 1 + Pieces::MaxRepeats>;
static_assert(sizeof(Levels) == 144);

} // namespace

void queuePacking(Card &card, Stream stream, Packing packing, Pointer packed, Pointer spread,
                  const Layout &piece) {
  std::size_t lengths = MaxUnitBytes | spread | piece.runBytes;
  for (const Layout::Repeat &repeat : piece.repeats)
    lengths |= repeat.stride;
  std::uint32_t unitBytes = 1U << std::countr_zero(lengths);
  std::uint32_t units = piece.movedBytes() / unitBytes;

  Levels levels = {Layout::Repeat{piece.runBytes / unitBytes, unitBytes}};
  std::ranges::copy(piece.repeats, levels.begin() + 1);
  std::array<void *, 6> arguments = {&packed, &spread, &units, &unitBytes, &packing, &levels};
  driver().cuLaunchKernel(card.function(KernelText, KernelName),
                          (units + BlockThreads - 1) / BlockThreads, 1, 1, BlockThreads, 1, 1, 0,
                          stream, arguments.data(), nullptr);
}

} // namespace hmpprt::cuda
