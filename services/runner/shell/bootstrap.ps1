# Runs the script that arrives on the keeper's pipe. The lines are joined with
# spaces into one argument, so statements end in ; and none has a double quote.
[Console]::InputEncoding = [Console]::OutputEncoding = $OutputEncoding = ENCODING;
$ProgressPreference = 'SilentlyContinue';
$muyu = [IO.StreamReader]::new([IO.Pipes.AnonymousPipeClientStream]::new('In', $env:SCRIPT_FROM_MUYU));
$env:SCRIPT_FROM_MUYU = $null;
$muyuScript = $muyu.ReadToEnd();
$muyu.Dispose();
# Without its last byte, the script was cut short.
if ($muyuScript[-1] -ne [char]0) { exit 1 };
$muyuScript = $muyuScript.TrimEnd([char]0);
try { $muyu = [scriptblock]::Create($muyuScript).Ast }
catch { [Console]::Error.WriteLine($_.Exception.InnerException.Message); exit 1 };
# An exit loses a table that is still being laid out, so the script's own become returns.
# A try around the script would flush it too, but would change which errors are fatal.
$muyu = @($muyu.FindAll({ $args[0] -is [Management.Automation.Language.ExitStatementAst] -and $args[0].Extent.Text -notmatch '.\bexit\b' }, $false));
[array]::Reverse($muyu);
foreach ($muyuAt in $muyu) {
  $muyuCode = if ($muyuAt.Pipeline) { $muyuAt.Pipeline.Extent.Text } else { '0' };
  $muyuScript = $muyuScript.Substring(0, $muyuAt.Extent.StartOffset) + 'return $($muyuExit = ' + $muyuCode + ')' + $muyuScript.Substring($muyuAt.Extent.EndOffset)
};
# As in bash, the last statement decides the exit code.
$muyuExit = $null;
$muyuOK = $true;
. ([scriptblock]::Create($muyuScript + [char]10 + [char]10 + '$muyuOK = $?')) | Out-Default;
if ($null -ne $muyuExit) { exit $muyuExit };
if ($muyuOK) { exit 0 };
if ($LASTEXITCODE) { exit $LASTEXITCODE };
# Windows PowerShell takes a program's redirected stderr for a failure.
if ($Error[0].FullyQualifiedErrorId -like 'NativeCommandError*') { exit 0 };
exit 1
