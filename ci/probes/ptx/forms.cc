#include "ci/probes/ptx/forms.h"

#include <algorithm>
#include <string_view>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace omprr::ptx_probe {
namespace {

struct Family {
  // With a shell's braces. R stands for the roundings, I for the roundings to
  // an integer, and N for the integer types from 16 bits.
  std::string_view names;
  // The result's type and then each operand's: t is the last type in the name,
  // f the one before it, w twice t, u is u32, n a count and p a predicate.
  std::string_view types;
  // Where the instruction, which is @, does not simply take those.
  std::string_view code;
};

constexpr std::string_view kInGlobalMemory =
    "st.global.b64 [%out], %a64; @ $d, [%out], $b; ld.global.b64 %d64, [%out]; "
    "cvt.u32.u64 %d32, %d64; cvt.u16.u64 %d16, %d64;";
constexpr std::string_view kInSharedMemory =
    "st.shared.b64 [%cell], %a64; @ $d, [%cell], $b; "
    "ld.shared.b64 %d64, [%cell]; "
    "cvt.u32.u64 %d32, %d64; cvt.u16.u64 %d16, %d64;";

constexpr Family kFamilies[] = {
    {"{add,sub,mul,div}.R{,.ftz}.f32", "ttt"},
    {"{add,sub,mul}.R{,.ftz}.sat.f32", "ttt"},
    {"{add,sub,mul,div}.R.f64", "ttt"},
    {"fma.R{,.ftz}{,.sat}.f32", "tttt"},
    {"fma.R.f64", "tttt"},
    {"{rcp,sqrt}.R.{f32,ftz.f32,f64}", "tt"},
    {"{abs,neg}.{f32,ftz.f32,f64,f16,ftz.f16,f16x2,bf16,bf16x2}", "tt"},
    {"copysign.{f32,f64}", "ttt"},
    {"{min,max}{,.ftz}{,.NaN}.{f32,f16,f16x2}", "ttt"},
    {"{min,max}.{f64,bf16,NaN.bf16,bf16x2}", "ttt"},
    {"{add,sub,mul}.rn{,.ftz}{,.sat}.{f16,f16x2}", "ttt"},
    {"{add,sub,mul}.rn.{bf16,bf16x2}", "ttt"},
    {"fma.rn{,.ftz}{,.sat}.{f16,f16x2}", "tttt"},
    {"fma.rn.{bf16,bf16x2}", "tttt"},

    {"{rcp,rsqrt,sqrt,sin,cos,lg2,ex2}.approx{,.ftz}.f32", "tt"},
    {"{tanh.approx.f32,rcp.approx.ftz.f64,rsqrt.approx.f64}", "tt"},
    {"rsqrt.approx.ftz.f64", "tt"},
    {"div.{approx,full}{,.ftz}.f32", "ttt"},

    {"cvt.{s8,u8,N}.{s8,u8,N}", "ft"},
    {"cvt.sat.{s8,u8,s16,u16}.{s32,u32,s64,u64}", "ft"},
    {"cvt.sat.{s32.u32,u32.s32,s64.u64,u64.s64,s32.s64,u32.u64}", "ft"},
    {"cvt.R.{f16,f32,f64}.{s8,u8,N}", "ft"},
    {"cvt.I.{s8,u8,N}.{f16,f32,f64}", "ft"},
    {"cvt.I.ftz.N.f32", "ft"},
    {"cvt.I{,.sat}.{f16.f16,f32.f32,f64.f64}", "ft"},
    {"cvt.I.ftz.f32.f32", "ft"},
    {"cvt.R{,.ftz}{,.sat}.{f32.f64,f16.f32}", "ft"},
    {"cvt.R.{f16.f64,bf16.f32,bf16.f64}", "ft"},
    {"cvt{,.ftz}{,.sat}.{f64.f32,f32.f16,f32.f32}", "ft"},
    {"cvt.{f64.f16,f32.bf16,f64.bf16,f64.f64,sat.f64.f64}", "ft"},
    {"cvt.{rn,rz}.relu.{f16,bf16}.f32", "ft"},
    {"cvt.{rn,rz}{,.relu}.{f16x2,bf16x2}.f32", "ftt"},
    {"cvt.pack.sat.{s16,u16}.s32", "utt"},

    {"setp.{eq,ne,lt,le,gt,ge,equ,neu,ltu,leu,gtu,geu,num,nan}."
     "{f16,f32,ftz.f32,f64}",
     "ptt"},
    {"setp.{eq,ne,lt,le,gt,ge}.N", "ptt"},
    {"setp.{lt,neu}.{and,or,xor}.f32", "pttp"},
    {"set.{lt,ge}.{u32,f32}.{s32,u64,f32,f64}", "ftt"},
    {"testp.{finite,infinite,number,notanumber,normal,subnormal}.{f32,f64}",
     "pt"},
    {"selp.{b16,f32,f64}", "tttp"},
    {"slct.{u32.s32,u64.f32,ftz.f32.f32}", "ffft"},

    {"{add,sub,mul.lo,mul.hi,div,rem,min,max}.N", "ttt"},
    {"{add,sub}.sat.s32", "ttt"},
    {"mul.wide.{s16,u16,s32,u32}", "wtt"},
    {"{mad.lo,mad.hi,sad}.N", "tttt"},
    {"mad.hi.sat.s32", "tttt"},
    {"mad.wide.{s16,u16,s32,u32}", "wttw"},
    {"mul24.{lo,hi}.{s32,u32}", "ttt"},
    {"mad24.{lo,hi}.{s32,u32}", "tttt"},
    {"{abs,neg}.{s16,s32,s64}", "tt"},
    {"{dp4a,dp2a.lo,dp2a.hi}.{s32,u32}.{s32,u32}", "uuuu"},
    {"{add,sub}.cc.u32", "tttt", "@ $d, $a, $b; addc.u32 $d, $d, $c;"},
    {"{add,sub}.cc.u64", "tttt", "@ $d, $a, $b; addc.u64 $d, $d, $c;"},
    {"subc.u32", "tttt", "add.cc.u32 $d, $a, $b; @ $d, $d, $c;"},
    {"subc.u64", "tttt", "sub.cc.u64 $d, $a, $b; @ $d, $d, $c;"},
    {"mad.{lo,hi}.cc.u32", "tttt",
     "@ $d, $a, $b, $c; madc.hi.u32 $d, $a, $b, $d;"},

    {"{and,or,xor}.{b16,b32,b64}", "ttt"},
    {"{not,cnot}.{b16,b32,b64}", "tt"},
    {"{shl.b16,shl.b32,shl.b64}", "ttn"},
    {"shr.N", "ttn"},
    {"shf.{l,r}.{wrap,clamp}.b32", "tttn"},
    {"{popc,clz}.{b32,b64}", "ut"},
    {"brev.{b32,b64}", "tt"},
    {"bfind{,.shiftamt}.{s32,u32,s64,u64}", "ut"},
    {"bfe.{s32,u32,s64,u64}", "ttnn"},
    {"bfi.{b32,b64}", "ttnn", "@ $d, $a, 0x5a5a5a5a, $b, $c;"},
    {"bmsk.{wrap,clamp}.b32", "tnn"},
    {"lop3.b32", "tttt", "@ $d, $a, $b, $c, 0xd2;"},
    {"prmt.b32{,.f4e,.b4e,.rc8,.ecl,.ecr,.rc16}", "uuuu"},

    {"shfl.sync.{up,down,bfly,idx}.b32", "ttnu", "@ $d, $a, $b, $c, -1;"},
    {"vote.sync.ballot.b32", "tp", "@ $d, $a, -1;"},
    {"vote.sync.{all,any,uni}.pred", "pp", "@ $d, $a, -1;"},
    {"match.any.sync.{b32,b64}", "ut", "@ $d, $a, -1;"},
    {"redux.sync.{add.s32,min.s32,max.u32,and.b32,or.b32,xor.b32}", "tt",
     "@ $d, $a, -1;"},
    {"atom.global.{add.f32,add.f64,add.noftz.f16,add.noftz.f16x2,add.u32,"
     "add.u64,min.s32,max.u64,inc.u32,dec.u32,xor.b64,exch.b32}",
     "ttt", kInGlobalMemory},
    {"atom.shared.{add.f32,add.f64,add.noftz.f16,add.u32,min.s64,inc.u32}",
     "ttt", kInSharedMemory},
};

// Braces may nest, so the last one to open goes first.
void Expand(const std::string& pattern, std::vector<std::string>& names) {
  const size_t open = pattern.rfind('{');
  if (open == std::string::npos) {
    if (std::ranges::find(names, pattern) == names.end())
      names.push_back(pattern);
    return;
  }
  const size_t close = pattern.find('}', open);
  for (const std::string_view choice : absl::StrSplit(
           std::string_view(pattern).substr(open + 1, close - open - 1), ',')) {
    Expand(absl::StrCat(pattern.substr(0, open), choice,
                        pattern.substr(close + 1)),
           names);
  }
}

std::string TypeOf(char letter, const std::string& name) {
  const std::vector<std::string> parts = absl::StrSplit(name, '.');
  const std::string& last = parts.back();
  switch (letter) {
    case 't':
      return last;
    case 'f':
      return parts[parts.size() - 2];
    case 'w':
      return last.substr(0, 1) + (last.ends_with("16") ? "32" : "64");
    case 'n':
      return "count";
    case 'p':
      return "pred";
    default:
      return "u32";
  }
}

// What ends the name of a register that holds this type.
std::string_view WidthOf(std::string_view type) {
  if (type == "pred") return "1";
  if (type.ends_with("64")) return "64";
  return type.ends_with("16") || type.ends_with('8') ? "16" : "32";
}

}  // namespace

bool Form::is_approximate() const {
  return absl::StrContains(name, ".approx") || absl::StrContains(name, ".full");
}

std::vector<Form> AllForms() {
  std::vector<Form> forms;
  for (const Family& family : kFamilies) {
    std::vector<std::string> names;
    Expand(
        absl::StrReplaceAll(family.names, {{"R", "{rn,rz,rm,rp}"},
                                           {"I", "{rni,rzi,rmi,rpi}"},
                                           {"NaN", "NaN"},
                                           {"N", "{s16,u16,s32,u32,s64,u64}"}}),
        names);
    for (const std::string& name : names) {
      Form form = {name, TypeOf(family.types[0], name)};
      std::string code = "@ $d";
      for (const char letter : family.types.substr(1)) {
        code += {',', ' ', '$', "abc"[form.operand_types.size()]};
        form.operand_types.push_back(TypeOf(letter, name));
      }
      form.code = absl::StrReplaceAll(
          family.code.empty() ? code + ";" : family.code, {{"@", name}});
      forms.push_back(std::move(form));
    }
  }
  return forms;
}

std::string KernelOf(const Form& form, const std::string& name) {
  std::string text = absl::StrCat(".visible .entry ", name, R"((
    .param .u64 d, .param .u64 a, .param .u64 b, .param .u64 c) {
  .shared .align 8 .b64 cells[256];
  .reg .pred %a1, %b1, %c1, %d1;
  .reg .b16 %a16, %b16, %c16, %d16;
  .reg .b32 %a32, %b32, %c32, %d32, %thread, %block, %cell;
  .reg .b64 %a64, %b64, %c64, %d64, %offset, %out;
  mov.u32 %thread, %tid.x; mov.u32 %block, %ctaid.x;
  mov.u32 %cell, cells; mad.lo.u32 %cell, %thread, 8, %cell;
  mad.lo.u32 %thread, %block, 256, %thread; mul.wide.u32 %offset, %thread, 8;
  ld.param.u64 %out, [d]; add.u64 %out, %out, %offset;
)");
  const std::string_view width = WidthOf(form.result_type);
  std::string code =
      absl::StrReplaceAll(form.code, {{"$d", absl::StrCat("%d", width)}});
  for (size_t i = 0; i < form.operand_types.size(); ++i) {
    const std::string letter(1, "abc"[i]);
    text += absl::StrReplaceAll(
        "ld.param.u64 %X64, [X]; add.u64 %X64, %X64, %offset; "
        "ld.global.b64 %X64, [%X64]; cvt.u32.u64 %X32, %X64; "
        "cvt.u16.u64 %X16, %X64; setp.lt.s16 %X1, %X16, 1;\n",
        {{"X", letter}});
    absl::StrReplaceAll(
        {{"$" + letter,
          absl::StrCat("%", letter, WidthOf(form.operand_types[i]))}},
        &code);
  }
  text += code;
  if (width == "1") {
    text += " selp.b64 %d64, 1, 0, %d1;";
  } else if (width != "64") {
    absl::StrAppend(&text, " cvt.u64.u", width, " %d64, %d", width, ";");
  }
  return text + "\nst.global.b64 [%out], %d64;\nret;\n}\n";
}

}  // namespace omprr::ptx_probe
