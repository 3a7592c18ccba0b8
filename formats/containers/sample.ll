; Variables of each shape, for bitcode_test.cc.
target datalayout = "e-p3:32:32-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

%padded = type { i8, double, i16 }

@f.flag = internal global i1 false
@f.padded = internal addrspace(1) global [3 x %padded] zeroinitializer
@f.packed = internal global <{ i8, i64 }> zeroinitializer
@f.vector = internal global <3 x float> zeroinitializer
@f.pointers = internal global { ptr addrspace(3), ptr addrspace(3), ptr } zeroinitializer
@f.wide = linkonce_odr hidden global { i8, i128, i24 } zeroinitializer
@.str = private constant [3 x i8] c"hi\00"
@shared = internal addrspace(3) global i32 undef
@elsewhere = external global i32
@0 = internal global i32 0

define void @__omp_offloading_1_2_f_l3() #0 {
  ret void
}
declare ptr @malloc(i64)

attributes #0 = { nounwind "target-cpu"="sm_80" "target-features"="+ptx85,+sm_80" }
